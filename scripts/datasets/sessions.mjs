/** The rated sessions that check-datasets.mjs exports. */
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createSession, forkSession, projectRoot, prompt, unwrap, writeSession } from '../../rig/index.mjs'

/** Only tools ever say this, so it must never be under the loss. `rows.py` looks for it. */
const NOTES = 'TOOL-OUTPUT 买牛奶\n'

const open = (input) => ({ name: 'read', input })
const LOOK = {
  reasoning: '先看看。',
  text: 'Let me look.',
  toolCalls: [open({ file_path: 'notes.txt' }), open({ file_path: '不存在.txt', limit: 5 })],
}
const PLAN = {
  toolCalls: [{ name: 'todo_write', input: { todos: [{ content: '去超市', status: 'pending' }] } }],
}
const ANSWER = { reasoning: 'That is all.', text: '笔记里写着要买的东西 🥛' }

/** The two replies of a pair part at their first step, or only after a tool has answered. */
const PAIRS = [
  { positive: [LOOK, PLAN, ANSWER], negative: [{ text: '不知道。' }] },
  { positive: [LOOK, ANSWER], negative: [LOOK, { text: 'The notes are empty.' }] },
]

const CHINESE = `这个服务启动以后一直连不上数据库，日志里只有一句超时。我先检查了配置文件，发现主机名写的是容器内部的名字，
而程序其实运行在宿主机上，所以解析失败。把地址改成本机之后，连接恢复正常，但是订单页面仍然很慢。
进一步排查发现，每显示一件商品都要单独查询一次库存；合并成一条语句并加上索引，耗时就从三秒降到了四十毫秒。
`

async function rate(host, { sessionId, messageIds }, rating) {
  unwrap(await host.feedback.put({ sessionId, messageId: messageIds.at(-1), rating, ifVersion: null }))
}

async function ratePlainSession(host, sessionId, question, answer, rating) {
  const turns = [{ question, steps: [{ text: answer }] }]
  await rate(host, await writeSession(host, { sessionId, turns }), rating)
}

/** Each preset has other tools, and a call to one that it lacks fails. */
export async function rateAgentSessions(host) {
  await writeFile(join(host.home.workspace, 'notes.txt'), NOTES)
  await writeFile(join(host.home.workspace, 'AGENTS.md'), 'Answer briefly.\n')
  for (const agentPreset of ['minimal', 'standard']) {
    const parent = await createSession(host, { agentPreset })
    await rate(
      host,
      await prompt(host, parent, `Hello, ${agentPreset}`, { replies: [LOOK, ANSWER] }),
      'positive',
    )
    for (const [number, pair] of PAIRS.entries()) {
      for (const [rating, replies] of Object.entries(pair)) {
        const fork = await forkSession(host, parent)
        await rate(host, await prompt(host, fork, `第${number + 1}页写了什么？`, { replies }), rating)
      }
    }
    const steered = [{ ...LOOK, steer: 'In English, please.' }, { text: 'They say what to buy.' }]
    await rate(host, await prompt(host, parent, 'Read them again.', { replies: steered }), 'positive')
  }
}

/** One session in each kind of text, for the estimate of lengths. Gives their ids. */
export async function rateSamples(host) {
  const read = (path) => readFile(join(projectRoot, path), 'utf8')
  const samples = {
    english: await read('docs/architecture.md'),
    chinese: CHINESE.repeat(20),
    code: await read('src/dataset/redact/named.rs'),
  }
  for (const [name, text] of Object.entries(samples))
    await ratePlainSession(host, name, text, 'Noted.', 'positive')
  return Object.keys(samples)
}

/** Over 10 MiB of rows without tools, whose ids sort before those that the host makes up. */
export async function rateLongSessions(host) {
  for (let number = 0; number < 24; number++) {
    await ratePlainSession(host, `long-${number}`, `${number}: ${CHINESE.repeat(1100)}`, 'Noted.', 'positive')
  }
}
