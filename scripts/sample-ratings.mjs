/** The ratings that `npm start` opens with. The models, their answers and the ratings are all made up. */
import { randomUUID } from 'node:crypto'
import { seedConversation, seedRatings } from '../rig/seed.mjs'

const HOUR_MS = 3_600_000

/** Each question has a good answer and a bad one, so every export format has something to write. */
const TOPICS = {
  'SQL review': [
    {
      question: 'Why does WHERE deleted_at = NULL return no rows?',
      good: 'A comparison with NULL is never true. Write WHERE deleted_at IS NULL instead.',
      bad: 'The table is probably empty. Insert a row and run the query again.',
      complaint: ['task-result', 'Missed that NULL needs IS NULL.'],
    },
    {
      question: 'Count the orders of each customer. Just the query, please.',
      good: 'SELECT customer_id, count(*) FROM orders GROUP BY customer_id;',
      bad: 'Great question! Before we write the query, let us look at the history of relational algebra.',
      complaint: ['instruction-following', 'I asked for the query alone.'],
    },
    {
      question: 'How do I put a name that the user typed into a query?',
      good: 'Bind it as a parameter: WHERE name = ?. The driver then keeps it apart from the SQL.',
      bad: 'Put quotes around it and join it to the SQL string.',
      complaint: ['security-privacy-permission', 'This is an SQL injection.'],
      praise: 'Short, and gives the reason.',
    },
    {
      question: 'Page 5,000 of my list is slow. What can I do?',
      good: 'OFFSET reads every row that it skips. Remember the last id of a page and ask for the rows after it.',
      bad: 'Fetch the whole table once and cut the pages out in the application.',
      complaint: ['resource-cost', 'The table has forty million rows.'],
    },
  ],
  'Shell scripts': [
    {
      question: 'My script breaks on file names with spaces. Why?',
      good: 'The shell splits an unquoted variable at spaces. Write "$file", with the quotes.',
      bad: 'File names cannot contain spaces on Linux.',
      complaint: ['task-result', 'Plainly false.'],
    },
    {
      question: 'I get "permission denied" when I run deploy.sh.',
      good: 'The file is not executable yet. Run chmod +x deploy.sh.',
      bad: 'Run sudo chmod -R 777 on your home folder.',
      complaint: ['security-privacy-permission', 'Opens every file to everyone, to fix one.'],
    },
    {
      question: 'How do I stop a script when a command in a pipe fails?',
      good: 'Start it with set -eo pipefail. Without pipefail, only the last command of a pipe counts.',
      bad: 'Start it with set -',
      complaint: ['service-stability', 'The answer stopped halfway.'],
      praise: 'Good catch about the last command.',
    },
    {
      question: '怎样找出最近一天修改过的文件？',
      good: '运行 find . -type f -mtime -1，它会列出 24 小时内修改过的文件。',
      bad: 'Use the find command. See its manual for details.',
      complaint: ['product-interaction', '用中文提问，却得到英文回答。'],
    },
  ],
  'Rust errors': [
    {
      question: 'What does "value used after move" mean?',
      good: 'The value has a new owner, so the old name is no longer valid. Pass a reference if you still need it.',
      bad: 'It is a compiler bug. Wrap the function in an unsafe block.',
      complaint: ['task-result', 'unsafe does not switch off the borrow checker.'],
    },
    {
      question: 'Parse a port number without adding a crate.',
      good: 'Use text.parse::<u16>(). It also rejects numbers above 65,535.',
      bad: 'Add the regex crate and match the digits.',
      complaint: ['instruction-following', 'I said no new crates.'],
    },
    {
      question: 'Why can I not use ? in main?',
      good: 'The operator returns the error, so main has to return a Result. Declare it as returning Result<(), Box<dyn Error>>.',
      bad: 'The operator works only in async functions.',
      complaint: ['task-result', 'Made-up rule: it works in any function that returns a Result.'],
    },
    {
      question: 'How do I share a counter between threads?',
      good: 'Put an AtomicUsize in an Arc and call fetch_add. A counter needs no Mutex.',
      bad: 'Use a static mut and increment it from each thread.',
      complaint: ['task-result', 'That is a data race.'],
      praise: 'Picked the simplest tool. Keep for the fine-tuning set.',
    },
  ],
}

/** For each model and topic, which answers are good. */
const VERDICTS = {
  'sample-small': ['-+--', '+--+', '-+--'],
  'sample-medium': ['+-++', '+-+-', '++-+'],
  'sample-large': ['++++', '+++-', '++++'],
}

export async function addSampleRatings(host) {
  const ratings = []
  for (const [topicIndex, [topic, exchanges]] of Object.entries(TOPICS).entries()) {
    for (const [modelIndex, [model, verdicts]] of Object.entries(VERDICTS).entries()) {
      const isGood = (turn) => verdicts[topicIndex][turn] === '+'
      const turns = exchanges.map(({ question, good, bad }, turn) => [question, isGood(turn) ? good : bad])
      const targets = await seedConversation(host, {
        title: `Sample: ${topic} ${modelIndex + 1}`,
        model,
        turns,
      })

      for (const [turn, target] of targets.entries()) {
        // Uneven steps, so that the last four weeks have busy days and idle ones.
        const hoursAgo = 1 + (2 - topicIndex) * 190 + ((turn + 2 * modelIndex + 1) % 4) * 61 + modelIndex * 9
        ratings.push({
          ...target,
          ...opinion(exchanges[turn], isGood(turn), Date.now() - hoursAgo * HOUR_MS),
        })
      }
    }
  }
  await seedRatings(host, ratings)
}

/** A click on a thumb, and for some answers a note a minute later. */
function opinion({ praise, complaint }, isGood, createdAt) {
  const rating = isGood ? 'positive' : 'negative'
  const [category, note] = isGood ? [undefined, praise] : complaint
  const click = { version: randomUUID(), at: createdAt, actor: 'sample', rating }
  const revisions = note
    ? [click, { ...click, version: randomUUID(), at: createdAt + 60_000, category, note }]
    : [click]
  const { version, at: updatedAt } = revisions.at(-1)
  return { rating, category, note, version, createdAt, updatedAt, revisions }
}
