//! Tests by which a model could find a value piece by piece, from whether rows come back or in what order.

use askgate_domain::Parameter;

use super::scope::untidied;
use crate::facts::{Comparison, Facts, Lineage, Op, Term};

/// What each test draws on that sets a column against a value from the model. A column that is only ever tested whole
/// for equality is left out, since the model must know all of it already.
pub(super) fn probes<'s>(facts: &Facts<'s>, parameters: &[Parameter]) -> Vec<Lineage<'s>> {
    let is_steered = |lineage: &Lineage| {
        lineage.parameters.iter().any(|index| parameters.get(*index).is_some_and(|it| it.bound_to.is_none()))
    };
    let mut pending: Vec<&Term> =
        facts.blocks.iter().flat_map(|block| block.tests().chain(block.arrangement())).collect();
    let mut found = Vec::new();
    while let Some(test) = pending.pop() {
        match test {
            Term::Apply(Op::And | Op::Or | Op::Not, parts) => pending.extend(parts.iter()),
            Term::Apply(Op::Compare(Comparison::Equal | Comparison::Same | Comparison::Unequal), sides) => {
                let sides: Vec<Lineage> = sides.iter().map(|side| facts.lineage(comparable(side))).collect();
                if sides.iter().any(is_steered) {
                    found.extend(sides.into_iter().map(|mut side| {
                        side.origins.retain(|origin| !origin.unchanged);
                        side
                    }));
                }
            }
            _ => found.extend(Some(facts.lineage(test)).filter(is_steered)),
        }
    }
    found
}

/// The last four characters are what a mask shows anyway.
fn comparable(side: &Term) -> &Term {
    match untidied(side) {
        Term::Apply(Op::Last(4), operands) if let [whole] = &operands[..] => untidied(whole),
        other => other,
    }
}
