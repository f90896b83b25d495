//! Arithmetic over named values, such as a score that combines several metrics.

use winnow::Parser;
use winnow::ascii::{digit0, digit1, multispace0};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_while};

use crate::base::{limits, words};
use crate::choices;

choices! {
    Function { Min = "min", Max = "max", Abs = "abs", Sqrt = "sqrt", Ln = "ln", Exp = "exp" }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Number(f64),
    Name(String),
    Negative(Box<Expression>),
    /// Operands of one precedence, applied from the left. They are kept flat, so a long sum is not a deep tree.
    Chain(Box<Expression>, Vec<(char, Expression)>),
    Call(Function, Vec<Expression>),
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut input = text;
        let expression = sum(&mut input, 0)?;
        if input.trim().is_empty() { Ok(expression) } else { Err(expected("+, -, * or /", input)) }
    }

    /// The names that it reads, with repeats.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Negative(inner) => inner.names(),
            Self::Chain(first, rest) => {
                first.names().into_iter().chain(rest.iter().flat_map(|(_, operand)| operand.names())).collect()
            }
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::names).collect(),
        }
    }

    /// `None` if a name has no value or a step has no finite result, as when dividing by zero.
    pub fn evaluate(&self, value_of: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Name(name) => value_of(name)?,
            Self::Negative(inner) => -inner.evaluate(value_of)?,
            Self::Chain(first, rest) => rest.iter().try_fold(first.evaluate(value_of)?, |left, (sign, operand)| {
                let right = operand.evaluate(value_of)?;
                Some(match sign {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    _ => left / right,
                })
            })?,
            Self::Call(function, arguments) => {
                let values: Vec<f64> =
                    arguments.iter().map(|argument| argument.evaluate(value_of)).collect::<Option<_>>()?;
                match function {
                    Function::Min => values.into_iter().reduce(f64::min)?,
                    Function::Max => values.into_iter().reduce(f64::max)?,
                    Function::Abs => values[0].abs(),
                    Function::Sqrt => values[0].sqrt(),
                    Function::Ln => libm::log(values[0]),
                    Function::Exp => libm::exp(values[0]),
                }
            }
        };
        // Adding zero turns -0 into 0, between which min and max may choose differently on each platform.
        value.is_finite().then_some(value + 0.0)
    }
}

type Parsed = Result<Expression, String>;

fn expected(what: &str, rest: &str) -> String {
    match rest.trim() {
        "" => format!("ends where {what} should follow"),
        rest => format!("has {:?} where {what} should be", words::shorten(rest, 20)),
    }
}

/// Takes what `parser` matches after any spaces, or leaves the input as it was.
fn token<'a, T>(input: &mut &'a str, parser: impl Parser<&'a str, T, EmptyError>) -> Option<T> {
    opt(preceded(multispace0, parser)).parse_next(input).ok().flatten()
}

fn sum(input: &mut &str, depth: usize) -> Parsed {
    chain(input, ['+', '-'], |input| chain(input, ['*', '/'], |input| operand(input, depth)))
}

fn chain(input: &mut &str, signs: [char; 2], next: impl Fn(&mut &str) -> Parsed) -> Parsed {
    let first = next(input)?;
    let mut rest = Vec::new();
    while let Some(sign) = token(input, one_of(signs)) {
        rest.push((sign, next(input)?));
    }
    Ok(if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) })
}

fn operand(input: &mut &str, depth: usize) -> Parsed {
    if depth > limits::NESTING {
        return Err(format!("is nested more than {} levels deep, which is the limit", limits::NESTING));
    }
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = opt(delimited(one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
    if let Some(number) = token(input, (digits, exponent).take().parse_to()) {
        Ok(Expression::Number(number))
    } else if token(input, '-').is_some() {
        Ok(Expression::Negative(Box::new(operand(input, depth + 1)?)))
    } else if token(input, '(').is_some() {
        let inner = sum(input, depth + 1)?;
        token(input, ')').map(|_| inner).ok_or_else(|| expected("a closing bracket", input))
    } else if let Some(name) = token(input, take_while(1.., |c: char| c.is_alphanumeric() || c == '_')) {
        if token(input, '(').is_some() { call(name, input, depth + 1) } else { Ok(Expression::Name(name.to_owned())) }
    } else {
        Err(expected("a name or a number", input))
    }
}

fn call(name: &str, input: &mut &str, depth: usize) -> Parsed {
    let function = Function::from_word(&name.to_lowercase()).ok_or_else(|| {
        format!("calls {name}, which is not a function; {}", words::suggest(name, Function::WORDS.iter().copied()))
    })?;
    let mut arguments = vec![sum(input, depth)?];
    while token(input, ',').is_some() {
        arguments.push(sum(input, depth)?);
    }
    token(input, ')').ok_or_else(|| expected("a closing bracket", input))?;
    if arguments.len() > 1 && !matches!(function, Function::Min | Function::Max) {
        return Err(format!("gives {name} {} arguments, and it takes one", arguments.len()));
    }
    Ok(Expression::Call(function, arguments))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Option<f64> {
        Expression::parse(text).unwrap().evaluate(&|name| (name == "x").then_some(4.0))
    }

    #[test]
    fn follows_precedence_and_goes_from_the_left() {
        assert_eq!(value("1 + 2 * x - 3 - 1"), Some(5.0));
        assert_eq!(value("-(1 + x) / 2 / .5"), Some(-5.0));
        assert_eq!(value("MIN(x, 1e1, sqrt(x))"), Some(2.0));
    }

    #[test]
    fn has_no_value_where_arithmetic_has_none() {
        for text in ["1 / (x - 4)", "sqrt(-x)", "y", "min(ln(0), 1)"] {
            assert_eq!(value(text), None, "{text}");
        }
    }

    #[test]
    fn says_where_it_stopped() {
        let deep = "(".repeat(10_000);
        let cases =
            [("x +", "ends where a name"), ("x y", "\"y\""), ("sqr(x)", "did you mean sqrt"), (&deep, "64 levels")];
        for (text, cause) in cases {
            assert!(Expression::parse(text).unwrap_err().contains(cause), "{cause}");
        }
    }
}
