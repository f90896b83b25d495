//! Checks an expression's names and types.

use super::{Expression, Function, Sign};
use crate::base::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Text,
    /// True or false.
    Flag,
    /// Always empty, so it goes with any other.
    Empty,
    /// An attribute of which there is no data.
    Unknown,
}

/// Where an expression stands, which decides the functions that it may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Tuple,
    Generator,
    Aggregate,
}

impl Type {
    pub fn word(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Text => "text",
            Self::Flag => "a condition",
            Self::Empty | Self::Unknown => "empty",
        }
    }

    /// The type that holds the values of both, if one does.
    pub fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Empty, only) | (only, Self::Empty) => Some(only),
            (Self::Unknown, _) | (_, Self::Unknown) => Some(Self::Unknown),
            _ => (self == other).then_some(self),
        }
    }
}

type Lookup<'a> = &'a dyn Fn(&str) -> Result<Type, String>;

impl Expression {
    fn quoted(&self) -> String {
        words::shorten(&self.to_string(), 40)
    }

    /// Fails unless its type is `wanted`.
    pub fn check(&self, wanted: Type, place: Place, lookup: Lookup) -> Result<(), String> {
        let found = self.type_in(place, lookup)?;
        let cause = || format!("{} is {}, where {} is needed", self.quoted(), found.word(), wanted.word());
        found.with(wanted).map(drop).ok_or_else(cause)
    }

    pub fn type_in(&self, place: Place, lookup: Lookup) -> Result<Type, String> {
        use Function::*;
        let all_are = |parts: &mut dyn Iterator<Item = &Self>, wanted: Type, place: Place| {
            for part in parts {
                part.check(wanted, place, lookup)?;
            }
            Ok(wanted)
        };
        let common = |parts: &mut dyn Iterator<Item = &Self>, place: Place| {
            let mut known = Type::Empty;
            for part in parts {
                let found = part.type_in(place, lookup)?;
                known = known
                    .with(found)
                    .ok_or_else(|| format!("{} mixes {} and {}", self.quoted(), known.word(), found.word()))?;
            }
            Ok::<_, String>(known)
        };
        match self {
            Self::Number(_) | Self::Slot(_) => Ok(Type::Number),
            Self::Text(_) => Ok(Type::Text),
            Self::Name(name) => lookup(name),
            Self::Chain(first, rest) => {
                let operands = &mut [&**first].into_iter().chain(rest.iter().map(|pair| &pair.1));
                match rest[0].0 {
                    Sign::Or | Sign::And => all_are(operands, Type::Flag, place),
                    sign if sign.level() == 3 => common(operands, place).map(|_| Type::Flag),
                    _ => all_are(operands, Type::Number, place),
                }
            }
            Self::Call(function, arguments) => {
                let is_aggregate = self.as_aggregate().is_some();
                if is_aggregate && place != Place::Aggregate {
                    return Err(format!("{} sums up many tuples, which only an aggregate can do, once", self.quoted()));
                }
                if function.is_random() && place != Place::Generator {
                    return Err(format!("{} draws at random, which only a source's attributes can do", self.quoted()));
                }
                let (place, parts) = (if is_aggregate { Place::Tuple } else { place }, &mut arguments.iter());
                match function {
                    Null => Ok(Type::Empty),
                    True | False | Not => all_are(parts, Type::Flag, place),
                    IsNull | In | Between => common(parts, place).map(|_| Type::Flag),
                    Count => common(parts, place).map(|_| Type::Number),
                    Min | Max | Coalesce | Choice => common(parts, place),
                    Case => {
                        all_are(&mut arguments.chunks_exact(2).map(|pair| &pair[0]), Type::Flag, place)?;
                        common(&mut arguments.chunks(2).flat_map(<[Self]>::last), place)
                    }
                    _ => all_are(parts, Type::Number, place),
                }
            }
        }
    }
}
