use lendtab_protocol::commands::{Piece, Receipt, SessionReceipt, SessionWrote};
use lendtab_protocol::text::shorten;
use lendtab_protocol::{Handle, Result};

use crate::session::receipts;
use crate::state::handles::InSession;
use crate::state::registry;

const MAX_PATH_CHARS: usize = 1024;

impl Handle<SessionReceipt> for InSession {
    async fn handle(&self, _: SessionReceipt) -> Result<Receipt> {
        receipts::draw_up(self.id(), false).await
    }
}

impl Handle<SessionWrote> for InSession {
    async fn handle(&self, request: SessionWrote) -> Result<Piece> {
        registry::update_receipt(self.id(), |receipt| {
            receipt.wrote(&shorten(&request.written, MAX_PATH_CHARS))
        });
        Ok(Piece::default())
    }
}
