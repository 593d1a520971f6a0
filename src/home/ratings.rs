//! The open ratings of a home or of a host's service. It lends each part what that needs.

use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::host::Logs;
use crate::rating::{Editor, Service};
use crate::review::Review;
use crate::transfer::export::{Chunk, ExportRequest, Format, Output, Source, files};
use crate::{Fault, Result, dataset};

#[derive(Clone)]
pub struct Ratings {
    pub service: Arc<Service>,
    pub editor: Arc<Editor>,
    pub logs: Logs,
    /// Stops the queries that are reading logs.
    pub cancel: CancellationToken,
}

impl Ratings {
    pub fn of(service: &Arc<Service>) -> Self {
        let (editor, logs) = (service.editor.clone(), service.logs.clone());
        Self { service: service.clone(), editor, logs, cancel: CancellationToken::new() }
    }

    /// The same ratings, with a `cancel` of their own.
    pub fn cancellable(&self) -> Self {
        Self::of(&self.service)
    }

    pub fn review(&self) -> Review<'_> {
        Review::new(self.editor.store(), &self.logs, &self.cancel)
    }

    /// Admits a read at once, and runs it on a thread that may block.
    pub fn run<T, F>(&self, read: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        F: FnOnce(&Self) -> Result<T> + Send + 'static,
        T: Send + 'static,
    {
        let (this, admitted) = (self.clone(), self.editor.queue().admit());
        async move {
            let task = tokio::task::spawn_blocking(move || admitted.and_then(|_admitted| read(&this)));
            task.await.unwrap_or_else(|failed| Err(Fault::io("a query")(failed.into())))
        }
    }

    /// Blocks until `sink` has taken the whole file, or has failed.
    pub fn export(&self, request: &ExportRequest, sink: &mut dyn FnMut(Chunk) -> Result<()>) -> Result<()> {
        request.check()?;
        let (mut selection, unsearched) = self.review().select(&request.filter)?;
        if request.format == Format::Stock {
            // The stock plugin has one rater.
            selection.filter.rater.get_or_insert_default();
        }
        if request.format.is_dataset() {
            selection = selection.verdicts();
        }
        let snapshot = self.editor.store().snapshot()?;
        let source = Source { logs: &self.logs.listed(), snapshot, selection };
        let mut output = Output::new(source.snapshot.count(&source.selection)?, request.redacts(), sink);
        match request.format {
            Format::Jsonl => files::jsonl(&source, self.editor.actor(), &mut output),
            Format::Stock => files::stock(&source, &mut output),
            Format::Csv | Format::Kto | Format::Sft | Format::Dpo => {
                dataset::write(&source, request, &mut output)
            }
        }?;
        drop(source);
        output.finish(unsearched)
    }

    /// An export that runs one chunk ahead of its reader, and stops when the reader goes or the ratings
    /// are closed. The future must be spawned.
    pub fn export_stream(
        &self,
        request: ExportRequest,
    ) -> (mpsc::Receiver<Result<Chunk>>, impl Future<Output = ()> + use<>) {
        let (sender, receiver) = mpsc::channel(1);
        let (chunks, ratings) = (sender.clone(), self.cancellable());
        let export = ratings.run(move |this| {
            let (runtime, closing) = (tokio::runtime::Handle::current(), this.editor.queue().closing());
            this.export(&request, &mut |chunk| {
                let sent = runtime.block_on(closing.run_until_cancelled(chunks.send(Ok(chunk))));
                sent.and_then(Result::ok).ok_or(Fault::Closed)
            })
        });
        (receiver, async move {
            tokio::select! {
                exported = export => if let Err(fault) = exported {
                    let _ = sender.send(Err(fault)).await;
                },
                () = sender.closed() => ratings.cancel.cancel(),
            }
        })
    }
}
