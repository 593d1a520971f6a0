//! The command line. Results go to standard output; progress, summaries and errors to standard error.

mod args;
mod compare;
mod list;
mod rate;
mod rules;
mod show;
mod stats;
mod story;
mod terminal;
mod transfer;
mod upkeep;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use self::args::{CompareFlags, ExportFlags, HomeFlags, StatsFlags, request};
use self::terminal::Terminal;
use crate::home::{Home, Ratings, Upkeep};
use crate::model::{Millis, Text};
use crate::review::ShowRequest;
use crate::{Fault, Result};

const PROGRAM: &str = "dsh-local-feedback";

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    NeedsAttention = 3,
    NotFound = 4,
}

impl Exit {
    fn attention_if(needed: bool) -> Self {
        if needed { Self::NeedsAttention } else { Self::Done }
    }
}

/// Review, export and look after the ratings that dsh keeps on this machine
#[derive(Parser)]
#[command(name = PROGRAM, version, max_term_width = 100)]
#[command(
    after_help = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done but see the report, 4 no such rating, turn or rule"
)]
struct Cli {
    #[command(subcommand)]
    task: Task,
    /// Print JSON, one object a line
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    home: HomeFlags,
}

#[derive(Subcommand)]
enum Task {
    #[command(flatten)]
    OnRatings(Box<Command>),
    /// Print the script that makes a shell complete this command
    Completions { shell: Shell },
}

#[derive(Subcommand)]
enum Command {
    /// Rate the turn that finished last in this folder, or another
    Rate(rate::RateArgs),
    /// List ratings or unrated turns, newest first
    List(list::ListArgs),
    /// Show one rating with its request, the actions, the answer and its history
    Show {
        /// From the first column of `list`
        id: i64,
        /// Cut no argument, result or diff
        #[arg(long)]
        full: bool,
    },
    /// Erase one rating and its history
    Delete {
        /// From the first column of `list`
        id: i64,
    },
    /// Count ratings, with the positive share, its 95% interval and the median cost of a turn
    Stats(StatsFlags),
    /// Count wins, losses and ties between models, on the prompts that both answered
    Compare(CompareFlags),
    /// Turn a complaint into an instruction that dsh reads, and see whether it worked
    #[command(subcommand)]
    Rule(rules::RuleCommand),
    /// Write ratings or a dataset
    Export {
        /// Write this file, all or nothing, instead of standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        flags: ExportFlags,
    },
    /// Merge a jsonl export or a stock sidecar (- is standard input); without FILE, all that the stock plugin stored in the home
    Import(upkeep::ImportArgs),
    /// Copy the database to a new file, even while hosts write to it
    Backup { file: PathBuf },
    /// Bring back what a backup or a jsonl export holds, keeping later changes
    Restore { file: PathBuf },
    /// Check the database, and find ratings whose session or message is gone
    Check,
    /// List the ratings whose session or message is gone
    Prune(upkeep::PruneArgs),
}

impl Command {
    /// Whether its result depends on which workspace each rating is filed under.
    fn uses_workspaces(&self) -> bool {
        match self {
            Self::List(args) => args.filter.workspace.is_some(),
            Self::Stats(flags) => flags.filter.workspace.is_some() || flags.by == "workspace",
            Self::Compare(_) | Self::Export { .. } | Self::Rule(rules::RuleCommand::List(_)) => true,
            _ => false,
        }
    }
}

/// Runs the command in `args`, which leaves out the program's name, and returns its exit code.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> i32 {
    let program = OsString::from(PROGRAM);
    let cli = match Cli::try_parse_from([program].into_iter().chain(args.into_iter().map(Into::into))) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return error.exit_code();
        }
    };
    let terminal = Terminal::new(cli.json);
    let outcome = match cli.task {
        Task::OnRatings(command) => open_and_run(*command, cli.home, &terminal),
        Task::Completions { shell } => completions(shell, &terminal),
    };
    let exit = match outcome {
        Ok(exit) => exit,
        // Whoever was reading has what they wanted, as with `| head`.
        Err(Fault::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => Exit::Done,
        Err(fault) => {
            terminal.fail(fault.code(), &fault.to_string());
            if matches!(fault, Fault::Invalid(_)) { Exit::Usage } else { Exit::Failed }
        }
    };
    exit as i32
}

fn completions(shell: Shell, terminal: &Terminal) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), PROGRAM, &mut script);
    // For bash, clap_complete 4.6 spells a name with hyphens in two ways, and then completes no subcommand.
    let (wrong, right) = (PROGRAM.replace('-', "__subcmd__"), PROGRAM.replace('-', "__"));
    terminal.write_data(&String::from_utf8_lossy(&script).replace(&wrong, &right)).map(|()| Exit::Done)
}

fn open_and_run(command: Command, home: HomeFlags, terminal: &Terminal) -> Result<Exit> {
    let HomeFlags { home, database, sessions, actor } = home;
    let home = Home { home, database, sessions, actor: actor.map(Text) };
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_time().build();
    runtime.map_err(Fault::io("cannot start"))?.block_on(async {
        let fills = matches!(command, Command::Import(_) | Command::Restore { .. });
        let erases = matches!(command, Command::Delete { .. } | Command::Prune(_));
        let ratings = if fills { home.open_to_fill() } else { home.open() }?;
        let exit = dispatch(command, &home, &ratings, terminal).await;
        ratings.service.close().await;
        if erases && ratings.editor.store().is_scrub_due() {
            terminal.remark(
                "Another program is still reading the database. What was erased leaves the -wal file \
                 when that ends, or at the next command.",
            );
        }
        exit
    })
}

async fn dispatch(command: Command, home: &Home, ratings: &Ratings, terminal: &Terminal) -> Result<Exit> {
    let upkeep = Upkeep { home, ratings, now: now() };
    if command.uses_workspaces() {
        upkeep.follow_moves().await?;
    }
    match command {
        Command::Rate(args) => rate::rate(ratings, args, terminal).await,
        Command::List(args) => list::list(&ratings.review(), args, terminal),
        Command::Show { id, full } => {
            show::show(&ratings.review(), &ShowRequest { id, full, changed: false }, terminal)
        }
        Command::Delete { id } => show::delete(&ratings.editor, id, terminal).await,
        Command::Stats(flags) => stats::stats(&ratings.review(), &request(&flags)?, terminal),
        Command::Compare(flags) => compare::compare(&ratings.review(), &request(&flags)?, terminal),
        Command::Export { output, flags } => transfer::export(ratings, &request(&flags)?, output, terminal),
        Command::Import(args) => upkeep::import(upkeep, args, terminal).await,
        Command::Backup { file } => upkeep::backup(upkeep, &file, terminal),
        Command::Restore { file } => upkeep::restore(upkeep, &file, terminal).await,
        Command::Rule(command) => rules::run(&command, home.path(), &ratings.review(), terminal),
        Command::Check => upkeep::check(upkeep, terminal),
        Command::Prune(args) => upkeep::prune(upkeep, args, terminal).await,
    }
}

fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}
