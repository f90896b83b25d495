//! Writes an expression as SQL, which reads back as the same expression.

use std::fmt;

use super::parse::{RESERVED, is_word_character};
use super::{Expression, Function};

impl Expression {
    fn level(&self) -> u8 {
        match self {
            Self::Chain(_, rest) => rest[0].0.level(),
            Self::Call(Function::Not, _) => 2,
            Self::Call(Function::IsNull | Function::In | Function::Between, _) => 3,
            Self::Call(Function::Negative, _) => 6,
            _ => 7,
        }
    }

    /// In brackets, unless it binds more tightly than `level`.
    fn above(&self, level: u8) -> String {
        if self.level() > level { self.to_string() } else { format!("({self})") }
    }
}

fn list(expressions: &[Expression]) -> String {
    expressions.iter().map(Expression::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "'{}'", text.replace('\'', "''")),
            Self::Slot(slot) => write!(f, "${slot}"),
            Self::Name(name) => {
                let is_plain = name.chars().all(is_word_character)
                    && !name.starts_with(|c: char| c.is_ascii_digit())
                    && !RESERVED
                        .iter()
                        .chain(&["true", "false", "null"])
                        .any(|reserved| name.eq_ignore_ascii_case(reserved));
                if is_plain { f.write_str(name) } else { write!(f, "`{name}`") }
            }
            Self::Chain(first, rest) => {
                f.write_str(&first.above(self.level()))?;
                rest.iter()
                    .try_for_each(|(sign, operand)| write!(f, " {} {}", sign.word(), operand.above(sign.level())))
            }
            Self::Call(function, arguments) => match (function, &arguments[..]) {
                (Function::Count, []) => f.write_str("COUNT(*)"),
                (_, []) => f.write_str(function.word()),
                (Function::Negative, [inner]) => write!(f, "-{}", inner.above(6)),
                (Function::Not, [inner]) => write!(f, "NOT {}", inner.above(3)),
                (Function::IsNull, [inner]) => write!(f, "{} IS NULL", inner.above(3)),
                (Function::In, [subject, values @ ..]) => write!(f, "{} IN ({})", subject.above(3), list(values)),
                (Function::Between, [subject, low, high]) => {
                    write!(f, "{} BETWEEN {} AND {}", subject.above(3), low.above(3), high.above(3))
                }
                (Function::Case, [pairs @ .., otherwise]) => {
                    f.write_str("CASE")?;
                    pairs.chunks(2).try_for_each(|pair| write!(f, " WHEN {} THEN {}", pair[0], pair[1]))?;
                    write!(f, " ELSE {otherwise} END")
                }
                _ => write!(f, "{}({})", function.word().to_uppercase(), list(arguments)),
            },
        }
    }
}
