//! Ratings out: as they are stored (`files`), or with their conversations for training (`dataset`).
//! An export reads one snapshot, and accounts for every rating that it selected.

mod chat;
mod dataset;
mod files;
mod output;
mod pairs;

use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::mpsc;

use self::output::Output;
pub use self::output::{Chunk, Report, SkipReason, Skipped};
use crate::query::{Filter, Library};
use crate::store::{Selection, Snapshot, queries};
use crate::{Fault, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Every stored field and revision; `import` reads it back
    Jsonl,
    /// For a spreadsheet
    Csv,
    /// The sidecar that dsh 0.1's stock plugin loads
    Stock,
    /// TRL's unpaired preferences: prompt, completion, label
    Kto,
    /// OpenAI chat messages, for the positive ratings
    Sft,
    /// TRL's preference pairs: prompt, chosen, rejected
    Dpo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ToolArguments {
    #[default]
    Object,
    String,
}

#[derive(Debug, Deserialize, clap::Args)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExportRequest {
    #[arg(long, default_value = "jsonl")]
    pub format: Format,
    /// Keep only the last N turns of each conversation, the rated one included
    #[arg(long, value_name = "N")]
    pub turns: Option<NonZeroUsize>,
    /// Include the model's reasoning
    #[arg(long)]
    #[serde(default)]
    pub reasoning: bool,
    /// How kto and dpo write a tool call's arguments
    #[arg(long, value_name = "AS", default_value = "object")]
    #[serde(default)]
    pub tool_arguments: ToolArguments,
    #[command(flatten)]
    #[serde(default)]
    pub filter: Filter,
}

/// The ratings that an export selected.
struct Source<'a> {
    library: &'a Library,
    snapshot: Snapshot<'a>,
    selection: Selection,
}

impl Library {
    /// Blocks until `sink` has taken the whole file, or has failed.
    pub fn export(&self, request: &ExportRequest, sink: &mut dyn FnMut(Chunk) -> Result<()>) -> Result<()> {
        let source = Source {
            library: self,
            selection: request.filter.selection()?,
            snapshot: self.store.snapshot()?,
        };
        let mut output = Output::new(source.snapshot.read(|db| queries::count(db, &source.selection))?, sink);
        match request.format {
            Format::Jsonl => files::jsonl(&source, &mut output),
            Format::Csv => files::csv(&source, &mut output),
            Format::Stock => files::stock(&source, &mut output),
            Format::Kto | Format::Sft | Format::Dpo => dataset::write(&source, request, &mut output),
        }?;
        drop(source);
        output.finish()
    }

    /// An export that runs one chunk ahead of its reader, and stops when the reader or the library goes.
    /// The future must be spawned.
    pub fn export_stream(
        self: &Arc<Self>,
        request: ExportRequest,
    ) -> (mpsc::Receiver<Result<Chunk>>, impl Future<Output = ()> + use<>) {
        let (sender, receiver) = mpsc::channel(1);
        let chunks = sender.clone();
        let export = self.run(move |library| {
            let runtime = tokio::runtime::Handle::current();
            library.export(&request, &mut |chunk| {
                let sent =
                    runtime.block_on(library.queue.closing().run_until_cancelled(chunks.send(Ok(chunk))));
                sent.and_then(Result::ok).ok_or(Fault::Closed)
            })
        });
        (receiver, async move {
            if let Err(fault) = export.await {
                let _ = sender.send(Err(fault)).await;
            }
        })
    }
}
