//! Prints the TypeScript types of all that crosses to JavaScript. `scripts/build.mjs` runs it.

use std::collections::BTreeMap;

use dsh_local_feedback::review::rules;
use dsh_local_feedback::transfer::{export, import};
use dsh_local_feedback::{home, host, model, rating, review};
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only our own types have a path.
        if T::output_path().is_some() {
            let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
            if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
                T::visit_dependencies(self);
            }
        }
    }
}

fn main() {
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    macro_rules! declare {
        ($($root:ty),+ $(,)?) => { $(all.visit::<$root>();)+ };
    }
    declare![model::ListRequest, model::PutRequest, model::DeleteRequest, model::Refusal];
    declare![host::Change, import::Problem, home::Home, rating::RemoveRequest, rating::UndeleteRequest];
    declare![review::PageRequest, review::Page, review::Detail, review::RecordRequest, review::Changes];
    declare![review::ExchangesRequest, review::Exchanges, review::StatsRequest, review::Stats];
    declare![review::UnratedRequest, review::UnratedPage, review::FindTurnRequest];
    declare![review::ShowRequest, model::Record];
    declare![rules::ListRulesRequest, rules::AddRuleRequest, rules::RemoveRuleRequest];
    declare![rules::RuleList, rules::RuleChanges, rules::RuleRefusal];
    declare![review::CompareRequest, review::Comparison, review::AlternativesRequest, review::Alternatives];
    declare![review::AttemptRequest, review::Attempt];
    declare![export::ExportRequest, export::Chunk];
    declare![model::RateRequest, import::Report, home::ImportRequest, home::FileRequest, home::PruneRequest];
    declare![home::BackupReport, home::CheckReport];
    all.by_name.values().for_each(|declaration| println!("{declaration}\n"));
}
