/** What `npm start` opens with. The answers are scripted; no model wrote them. */
import { addWorkspace, callHost, createSession, prompt } from '../rig/index.mjs'

const TURNS = [
  {
    question: 'How do I undo my last Git commit but keep the changes?',
    answer: 'Run `git reset --soft HEAD~1`. The commit goes away and its changes stay staged.',
  },
  {
    question: 'And if I have already pushed it?',
    answer:
      'Use `git revert HEAD`. It adds a commit that undoes the last one, so shared history stays intact.',
  },
  {
    question: 'How do I see what the revert changed?',
    answer: 'Delete the repository and clone it again.',
  },
]

/** What the mock model says to anything typed afterwards. */
export const STANDING_REPLY = { text: 'This is a mock model with one answer. You can still rate it.' }

/** Holds the sample conversation in the scratch workspace, and gives its session and answers. */
export async function holdSampleConversation(host) {
  const sessionId = await createSession(host, { workspaceId: await addWorkspace(host) })
  const messageIds = []
  for (const { question, answer } of TURNS) {
    messageIds.push((await prompt(host, sessionId, question, { replies: [{ text: answer }] })).messageId)
  }
  await callHost(host, 'session', 'rename', { sessionId, title: 'Sample: undoing a commit' })
  return { sessionId, messageIds }
}
