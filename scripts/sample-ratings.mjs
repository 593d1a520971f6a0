/** The ratings that `npm start` opens with. The models and ratings are made up; the host's tools run for real. */
import { randomUUID } from 'node:crypto'
import { mkdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { addWorkspace, callHost, createSession, prompt, seedRatings } from '../rig/index.mjs'
import { TOPICS } from './sample-tasks.mjs'

const HOUR_MS = 3_600_000

const read = (file) => ({ toolCalls: [{ name: 'read', input: { file_path: file } }] })

/** For each model, which answers of each topic are good, and its steps around an edit. */
const MODELS = {
  'sample-large': { verdicts: ['+++', '++-', '+++'], steps: (file, edit) => [read(file), edit, read(file)] },
  'sample-medium': { verdicts: ['+-+', '++-', '-++'], steps: (file, edit) => [read(file), edit] },
  // It guesses the path first, which fails.
  'sample-small': {
    verdicts: ['-+-', '+-+', '+--'],
    steps: (file, edit) => [read(basename(file)), read(file), edit],
  },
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
  const ratings = []
  for (const [topicIndex, [topic, tasks]] of Object.entries(TOPICS).entries()) {
    for (const [modelIndex, [model, { verdicts }]] of Object.entries(MODELS).entries()) {
      const sessionId = await createSession(host, { workspaceId, agentPreset: 'standard' })
      const { createdAt, cwd } = await host.run((ctx, id) => ctx.sessions.get(id).header, sessionId)
      const session = { sessionId, sessionCreatedAt: createdAt, workspace: cwd, provider: 'sample', model }

      for (const [index, task] of tasks.entries()) {
        const isGood = verdicts[topicIndex][index] === '+'
        const { messageId } = await runTask(host, sessionId, model, task, isGood ? task.good : task.bad)
        // Uneven steps, so that the last four weeks have busy days and idle ones.
        const hoursAgo =
          1 + (2 - topicIndex) * 210 + ((index + modelIndex + 2) % 3) * 61 + (2 - modelIndex) * 9
        const rating = opinion(task, isGood, Date.now() - hoursAgo * HOUR_MS)
        ratings.push({ ...session, messageId, turn: index + 1, ...rating })
      }
      await callHost(host, 'session', 'rename', { sessionId, title: `Sample: ${topic} ${modelIndex + 1}` })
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
