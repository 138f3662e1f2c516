//! The three additions to WGSL that shaders may use, all resolved before the shader is parsed.
//!
//! - `@include("qr/square")` stands for that file under `shaders/`, the first time that it is named.
//! - `@unroll for (var i = A; i < B; i++) { … }` repeats the block with `i` as a `const`, so that arrays indexed by it
//!   stay in registers. The condition may be any expression, and the step `i--`, `i += S`, `i -= S`, `i *= S` or `i /= S`.
//! - `@if (CONDITION) { … } @else { … }` keeps the contents of one block, without its braces.
//!
//! Their expressions may use any integer or boolean `const` declared before them.

use include_dir::{Dir, include_dir};

use super::expression::{Scope, evaluate};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/shaders");

const MAX_REPEATS: usize = 4096;

/// What becomes of the loops that are marked `@unroll`. They make most of the text, and declare nothing global.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loops {
    Unrolled,
    Dropped,
}

/// The result has no comments.
pub(super) fn expand(source: &str, loops: Loops) -> Result<String, String> {
    let mut expander = Expander { loops, output: String::new(), scope: Scope::new(), included: Vec::new() };
    expander.file(source)?;
    Ok(expander.output)
}

struct Expander {
    loops: Loops,
    output: String,
    scope: Scope,
    included: Vec<String>,
}

impl Expander {
    fn file(&mut self, source: &str) -> Result<(), String> {
        let code = source.lines().flat_map(|line| [line.split_once("//").map_or(line, |(code, _)| code), "\n"]);
        self.block(&code.collect::<String>())
    }

    fn block(&mut self, mut text: &str) -> Result<(), String> {
        while let Some((at, directive)) = next_directive(text) {
            self.copy(&text[..at]);
            let rest = &text[at + directive.len()..];
            text = match directive {
                "@unroll" => self.unroll(rest)?,
                "@if" => self.conditional(rest)?,
                _ => self.include(rest)?,
            };
        }
        self.copy(text);
        Ok(())
    }

    fn include<'a>(&mut self, text: &'a str) -> Result<&'a str, String> {
        let (name, rest) = bracketed(text, '(', ')')?;
        let path = format!("{}.wgsl", name.trim_matches('"'));
        if !self.included.contains(&path) {
            let built_in = FILES.get_file(&path).and_then(|file| file.contents_utf8());
            let edited = super::edited_source(&path);
            let source = edited.as_deref().or(built_in);
            self.included.push(path);
            self.file(source.ok_or_else(|| format!("there is no shader {name} to include"))?)?;
        }
        Ok(rest)
    }

    fn copy(&mut self, text: &str) {
        for declaration in text.split("const ").skip(1) {
            let Some((name, value)) = declaration.split(';').next().and_then(|text| text.split_once('=')) else {
                continue;
            };
            if let Some(value) = evaluate(value, &self.scope) {
                self.scope.push((name.split(':').next().unwrap_or(name).trim().to_owned(), value));
            }
        }
        self.output.push_str(text);
    }

    fn conditional<'a>(&mut self, text: &'a str) -> Result<&'a str, String> {
        let (condition, rest) = bracketed(text, '(', ')')?;
        let (accept, rest) = bracketed(rest, '{', '}')?;
        let (reject, rest) = match rest.trim_start().strip_prefix("@else") {
            Some(rest) => bracketed(rest, '{', '}')?,
            None => ("", rest),
        };
        self.block(if self.value(condition)? != 0 { accept } else { reject })?;
        Ok(rest)
    }

    fn unroll<'a>(&mut self, text: &'a str) -> Result<&'a str, String> {
        let (header, rest) = bracketed(text.trim_start().trim_start_matches("for"), '(', ')')?;
        let (body, rest) = bracketed(rest, '{', '}')?;
        if self.loops == Loops::Dropped {
            return Ok(rest);
        }
        let malformed = || format!("cannot unroll `for ({header})`");
        let [start, condition, step] = header.split(';').collect::<Vec<_>>()[..] else { return Err(malformed()) };
        let (name, start) = start.trim().trim_start_matches("var ").split_once('=').ok_or_else(malformed)?;
        let name = name.trim();
        let next = match step.trim().strip_prefix(name).ok_or_else(malformed)?.trim() {
            "++" => format!("{name} + 1"),
            "--" => format!("{name} - 1"),
            step => {
                step.split_once('=').map(|(operator, by)| format!("{name} {operator} ({by})")).ok_or_else(malformed)?
            }
        };

        let (outer, mut counter) = (self.scope.len(), self.value(start)?);
        for _ in 0..MAX_REPEATS {
            self.scope.push((name.to_owned(), counter));
            if counter < 0 || self.value(condition)? == 0 {
                self.scope.truncate(outer);
                return Ok(rest);
            }
            self.output.push_str(&format!("{{ const {name} = {counter}u;"));
            counter = self.value(&next)?;
            self.block(body)?;
            self.output.push('}');
            self.scope.truncate(outer);
        }
        Err(format!("`for ({header})` repeats more than {MAX_REPEATS} times"))
    }

    fn value(&self, expression: &str) -> Result<i64, String> {
        evaluate(expression, &self.scope).ok_or_else(|| format!("`{expression}` is not a constant known at this point"))
    }
}

fn next_directive(text: &str) -> Option<(usize, &'static str)> {
    text.match_indices('@').find_map(|(at, _)| {
        ["@unroll", "@if", "@include"].into_iter().find(|name| text[at..].starts_with(name)).map(|name| (at, name))
    })
}

/// Splits `text`, which starts with `open`, into what that bracket encloses and what follows it.
fn bracketed(text: &str, open: char, close: char) -> Result<(&str, &str), String> {
    let expected =
        || format!("expected `{open}…{close}` at `{}`", text.trim_start().lines().next().unwrap_or_default());
    let inside = text.trim_start().strip_prefix(open).ok_or_else(expected)?;
    let mut depth = 1;
    for (at, bracket) in inside.match_indices([open, close]) {
        depth += if bracket.starts_with(open) { 1 } else { -1 };
        if depth == 0 {
            return Ok((&inside[..at], &inside[at + 1..]));
        }
    }
    Err(expected())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(source: &str) -> String {
        expand(source, Loops::Unrolled).unwrap().split_whitespace().collect()
    }

    #[test]
    fn nested_loops_see_outer_counters_and_constants() {
        let source =
            "const N = 2u; @unroll for (var i = 0u; i < N; i++) { @unroll for (var j = i; j > 0u; j /= 2u) { f(); } }";
        assert_eq!(expanded(source), "constN=2u;{consti=0u;}{consti=1u;{constj=1u;f();}}");
    }

    #[test]
    fn a_condition_keeps_one_block() {
        assert_eq!(expanded("const A = false; @if (A) { a } @else { b } @if (!A) { c } // @if"), "constA=false;bc");
    }

    #[test]
    fn a_file_is_included_once_and_a_missing_one_is_named() {
        let once = r#"@include("prelude/division")"#;
        assert!(expanded(once).starts_with("fndivide("));
        assert_eq!(expanded(&once.repeat(2)), expanded(once));
        assert!(expand(r#"@include("no/such")"#, Loops::Unrolled).unwrap_err().contains("no/such"));
    }

    #[test]
    fn an_unknown_bound_is_named() {
        assert!(
            expand("@unroll for (var i = 0u; i < rows; i++) {}", Loops::Unrolled).unwrap_err().contains("i < rows")
        );
    }
}
