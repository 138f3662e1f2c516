//! Replacing each alias of an array type by that type.
//!
//! naga takes the alias for a type of its own, and yet lets it be passed for the plain array. The SPIR-V and the MSL
//! that it then writes are invalid.

use super::prune::split;

/// `source` has no comments.
pub(super) fn spell_out_arrays(mut source: String) -> String {
    while let Some((declaration, name, array)) = split(&source).into_iter().find_map(array_alias) {
        let rest = source.replacen(declaration, "", 1);
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let (mut replaced, mut copied) = (String::with_capacity(rest.len()), 0);
        for (start, _) in rest.match_indices(name) {
            if !rest[..start].ends_with(is_in_word) && !rest[start + name.len()..].starts_with(is_in_word) {
                replaced.extend([&rest[copied..start], array]);
                copied = start + name.len();
            }
        }
        source = replaced + &rest[copied..];
    }
    source
}

/// The declaration, the name and the type.
fn array_alias(declaration: &str) -> Option<(&str, &str, &str)> {
    let (name, ty) = declaration.trim().strip_prefix("alias ")?.strip_suffix(';')?.split_once('=')?;
    ty.trim().starts_with("array<").then_some((declaration, name.trim(), ty.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_of_arrays_are_replaced_in_any_order() {
        let source =
            "alias R = f32; alias Rows = array<Row, 2>; alias Row = array<R, 3>; fn f(a: Rows) -> Row { Row_1 }";
        let wanted = "alias R = f32; fn f(a: array<array<R, 3>, 2>) -> array<R, 3> { Row_1 }";
        assert_eq!(spell_out_arrays(source.into()), wanted);
    }
}
