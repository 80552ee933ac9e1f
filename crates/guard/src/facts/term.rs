//! Values and conditions.

use std::rc::Rc;

use super::{BlockId, SortKey, SourceId};

#[derive(Clone, PartialEq)]
pub(crate) enum Term {
    Column(SourceId, usize),
    /// Every column of a source as one value.
    Row(SourceId),
    /// An output of the block that this term is in.
    Output(BlockId, usize),
    /// An index into the question's parameters.
    Parameter(usize),
    Literal(Literal),
    /// The outputs of a nested block.
    Nested(BlockId),
    /// Whether a nested block has any row.
    Exists(BlockId),
    Apply(Op, Rc<[Term]>),
    Aggregate(Rc<Aggregate>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Literal {
    Null,
    Boolean(bool),
    Number(String),
    Text(String),
    /// A length of time, such as `3 days`.
    Duration(String),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Op {
    And,
    Or,
    Not,
    IsNull,
    Compare(Comparison),
    /// Compares the first operand with each item of the second: a list, or a nested block.
    Quantified {
        test: Box<Op>,
        all: bool,
    },
    /// The operands are the text, the pattern, and perhaps its escape character.
    Like {
        any_case: bool,
    },
    /// Tests and results in turn, then the result when none holds. A first operand beyond those is what the tests
    /// are compared with.
    Case,
    /// One of the operands, unchanged.
    OneOf,
    Concat,
    List,
    Record,
    Cast(Type),
    /// The text in one letter case.
    FoldCase {
        upper: bool,
    },
    Trim,
    /// The text without these characters, none of them a letter or digit.
    Without(String),
    Digits,
    Last(u32),
    /// Any other harmless function or operator.
    Builtin(String),
    Own(String),
    Unworded,
}

impl Op {
    /// The first operand equals an item of the second.
    pub fn among() -> Self {
        Self::Quantified { test: Self::Compare(Comparison::Equal).into(), all: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    /// Equal, or both empty.
    Same,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Type {
    /// Text of any length, or another type that keeps different values apart.
    Text,
    WholeNumber,
    Number,
    Other(String),
}

/// A value worked out from several rows.
#[derive(Clone, PartialEq)]
pub(crate) struct Aggregate {
    /// The function and its operands.
    pub call: Term,
    pub distinct: bool,
    pub filter: Option<Term>,
    pub order: Vec<SortKey>,
    /// Set when each row gets a value from the rows that share these keys with it.
    pub partition: Option<Vec<Term>>,
    /// The first and last of the neighbouring rows that count.
    pub frame: Option<Term>,
}

impl Term {
    pub fn apply(op: Op, operands: impl IntoIterator<Item = Term>) -> Self {
        Self::Apply(op, operands.into_iter().collect())
    }

    pub fn builtin(name: &str, operands: impl IntoIterator<Item = Term>) -> Self {
        Self::apply(Op::Builtin(name.to_owned()), operands)
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Literal(Literal::Text(text.into()))
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if negated { Self::apply(Op::Not, [self]) } else { self }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Literal(Literal::Text(text)) = self { Some(text) } else { None }
    }

    pub fn as_builtin(&self) -> Option<(&str, &[Term])> {
        if let Self::Apply(Op::Builtin(name), operands) = self { Some((name, operands)) } else { None }
    }

    pub fn block(&self) -> Option<BlockId> {
        if let Self::Nested(block) | Self::Exists(block) = self { Some(*block) } else { None }
    }

    /// The terms directly inside this one.
    pub fn parts(&self) -> Vec<&Term> {
        match self {
            Self::Apply(_, operands) => operands.iter().collect(),
            Self::Aggregate(aggregate) => {
                let Aggregate { call, filter, order, partition, frame, distinct: _ } = &**aggregate;
                let keys = order.iter().map(|key| &key.term).chain(partition.iter().flatten());
                [call].into_iter().chain(filter).chain(keys).chain(frame).collect()
            }
            _ => Vec::new(),
        }
    }

    /// This term and all inside it, short of nested blocks.
    pub fn walk(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|term| pending.extend(term.parts().into_iter().rev())))
    }

    /// The conditions that must all hold for this one to.
    pub fn into_conjuncts(self) -> Vec<Term> {
        match self {
            Self::Apply(Op::And, operands) => operands.to_vec(),
            Self::Literal(Literal::Boolean(true)) => Vec::new(),
            other => vec![other],
        }
    }
}
