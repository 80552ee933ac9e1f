//! Tokens to a tree. The parser's messages quote the query, so only the place is taken from them.

use sqlparser::ast::Query;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::Rules;
use super::dialect::Metered;
use super::limits::MAX_NESTING;
use crate::fault::{Checked, Fault, Reason};

pub(super) fn query(rules: &Rules, tokens: Vec<TokenWithSpan>) -> Checked<Box<Query>> {
    let dialect = Metered::new(rules.dialect, tokens.len());
    let mut parser = Parser::new(&dialect).with_recursion_limit(MAX_NESTING).with_tokens_with_locations(tokens);
    let parsed = parser.parse_query();
    let next = parser.peek_token();
    match parsed {
        _ if dialect.is_spent() => Err(Reason::TooComplex.at(next.span.start)),
        Ok(query) if next.token == Token::EOF => Ok(query),
        Ok(_) => Err(unexpected(&next)),
        Err(ParserError::RecursionLimitExceeded) => Err(Reason::TooComplex.at(next.span.start)),
        Err(ParserError::ParserError(message) | ParserError::TokenizerError(message)) => {
            let place = place_in(&message);
            let culprit = parser.into_tokens().into_iter().find(|spanned| Some(spanned.span.start) == place);
            Err(match culprit {
                None if message.ends_with("EOF") => Reason::EndsEarly.into(),
                culprit => unexpected(&culprit.unwrap_or(next)),
            })
        }
    }
}

fn place_in(message: &str) -> Option<Location> {
    let (line, column) = message.rsplit_once(" at Line: ")?.1.split_once(", Column: ")?;
    Some(Location::new(line.parse().ok()?, column.parse().ok()?))
}

fn unexpected(culprit: &TokenWithSpan) -> Fault {
    let reason = match culprit.token {
        Token::Placeholder(_) => Reason::ParameterAsName,
        Token::Question | Token::LBrace => Reason::ForeignPlaceholder,
        _ => Reason::Syntax,
    };
    reason.at(culprit.span.start)
}
