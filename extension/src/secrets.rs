//! Learning which values are secret, and masking all that goes to a client.

use lendtab_core::secrets::Masker;
use lendtab_protocol::wire::Outcome;

/// Every result and error of every command passes here.
pub fn censor(outcome: &mut Outcome) {
    Masker::default().outcome(outcome);
}
