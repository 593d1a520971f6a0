/** The ratings that `npm start` opens with. The models and ratings are made up; the host's tools run for real. */
import { randomUUID } from 'node:crypto'
import { mkdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { addWorkspace, callHost, createSession, prompt, seedRatings, unwrap } from '../rig/index.mjs'
import { TASKS } from './sample-tasks.mjs'

const HOUR_MS = 3_600_000
const PROVIDER = 'deepseek-official'

const read = (file) => ({ toolCalls: [{ name: 'read', input: { file_path: file } }] })

/** For each model, which tasks it does well, and its steps around an edit. */
const MODELS = {
  'sample-large': { verdicts: '+++++-+++', steps: (file, edit) => [read(file), edit, read(file)] },
  'sample-medium': { verdicts: '+-+++--++', steps: (file, edit) => [read(file), edit] },
  // It guesses the path first, which fails.
  'sample-small': {
    verdicts: '-----+++-',
    steps: (file, edit) => [read(basename(file)), read(file), edit],
  },
}

/** Added after this many tasks, so that there are turns before it and since. */
const RULE_AFTER = 4
const RULE = {
  text: 'Fix the cause. Never remove or silence a step to make a failure go away.',
  tag: 'shortcut',
}

/** Puts the task's file into the workspace, and has a model edit it. */
async function runTask(host, sessionId, model, { request, steer, file, content }, [before, after, answer]) {
  const path = join(host.home.workspace, file)
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, content)
  const edit = {
    toolCalls: [{ name: 'edit', input: { file_path: file, old_string: before, new_string: after } }],
  }
  const [first, ...rest] = MODELS[model].steps(file, edit)
  return prompt(host, sessionId, request, {
    model,
    replies: [{ ...first, steer }, ...rest, { text: answer }],
  })
}

/** Restarts the host with the sample models in place of its own, has them work, and rates what they did. */
export async function addSampleRatings(host) {
  const models = Object.keys(MODELS).map((id) => ({ id }))
  await host.restart({ patches: [{ id: 'llm-deepseek', config: { models } }] })
  const workspaceId = await addWorkspace(host)
  const remote = host.remote.namespace('localFeedback')
  const [ratings, corrections] = [[], []]
  for (const [index, task] of TASKS.entries()) {
    if (index === RULE_AFTER) unwrap(await remote.addRule({ ...RULE, workspace: host.home.workspace }))
    // A session for each, so that the models answer the same prompt.
    for (const [modelIndex, [model, { verdicts }]] of Object.entries(MODELS).entries()) {
      const isGood = verdicts[index] === '+'
      const sessionId = await createSession(host, { workspaceId, agentPreset: 'standard' })
      const { messageId } = await runTask(host, sessionId, model, task, isGood ? task.good : task.bad)
      await callHost(host, 'session', 'rename', {
        sessionId,
        title: `Sample: ${task.title} ${modelIndex + 1}`,
      })

      const { createdAt, cwd } = await host.run((ctx, id) => ctx.sessions.get(id).header, sessionId)
      const answer = {
        sessionId,
        sessionCreatedAt: createdAt,
        workspace: cwd,
        messageId,
        turn: 1,
        provider: PROVIDER,
        model,
      }
      // Uneven steps, so that the last four weeks have busy days and idle ones.
      const hoursAgo = 1 + (TASKS.length - 1 - index) * 71 + (2 - modelIndex) * 13
      const rating = opinion(task, isGood, Date.now() - hoursAgo * HOUR_MS)
      ratings.push({ ...answer, ...rating })

      if (task.correct && !isGood) corrections.push({ sessionId, messageId, correction: task.good.at(-1) })
      if (task.testsPass)
        ratings.push({ ...answer, rater: 'ci', rating: 'positive', createdAt: rating.createdAt - HOUR_MS })
    }
  }
  await seedRatings(host, ratings)
  for (const correction of corrections) unwrap(await remote.rate(correction))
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
