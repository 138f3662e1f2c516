//! Dropping the declarations that a kernel does not use, so that no compiler spends time on the rest of the prelude.

use rustc_hash::FxHashMap;

/// The declarations that contain one of `marks`, and all that these refer to. `source` has no comments.
pub(super) fn prune(source: &str, marks: &[&str]) -> String {
    let declarations = split(source);
    let mut unreached: FxHashMap<_, _> =
        declarations.iter().enumerate().filter_map(|(index, text)| Some((name_of(text)?, index))).collect();
    let is_root = |text: &str| name_of(text).is_none() || marks.iter().any(|mark| text.contains(mark));
    let mut is_kept: Vec<_> = declarations.iter().map(|text| is_root(text)).collect();
    let mut unread: Vec<_> = (0..declarations.len()).filter(|&index| is_kept[index]).collect();
    while let Some(index) = unread.pop() {
        for used in words(declarations[index]).filter_map(|word| unreached.remove(word)) {
            if !std::mem::replace(&mut is_kept[used], true) {
                unread.push(used);
            }
        }
    }
    declarations.into_iter().zip(is_kept).filter_map(|(text, is_kept)| is_kept.then_some(text)).collect()
}

/// A declaration ends with a semicolon or a closing brace that no braces enclose.
pub(super) fn split(source: &str) -> Vec<&str> {
    let mut depth = 0;
    let ends = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0 && matches!(c, ';' | '}')
    };
    source.split_inclusive(ends).collect()
}

/// None for a directive, such as `enable`.
fn name_of(declaration: &str) -> Option<&str> {
    let mut rest = words(declaration).skip_while(|word| !matches!(*word, "fn" | "struct" | "alias" | "const" | "var"));
    match rest.next()? {
        "var" => words(declaration.split_once(':')?.0).next_back(),
        _ => rest.next(),
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_marked_declarations_reach_is_kept() {
        let kept = "enable x; const N = 2u; var<workgroup> w: array<u32, N>; fn f() { if true { w[0] = 1u; } }";
        let source = format!("{kept} struct S {{ n: u32 }} fn g() -> S {{ f(); }} @compute fn main() {{ f(); }}");
        assert_eq!(prune(&source, &["@compute"]), format!("{kept} @compute fn main() {{ f(); }}"));
    }
}
