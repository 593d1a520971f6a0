/**
 * What the sample agents are asked to do. Each task has a file with a fault, and a good and a bad way to
 * edit it: `[old text, new text, closing answer]`. With `correct`, the good answer is given as the
 * correction of a bad one. With `testsPass`, a script has liked every answer. All of it is made up.
 */
export const TASKS = [
  {
    title: 'Spaces in names',
    request: 'backup.sh breaks on file names with spaces. Please fix it.',
    file: 'scripts/backup.sh',
    content: '#!/bin/sh\nfor file in docs/*; do\n  cp $file /var/backups/\ndone\n',
    good: ['cp $file', 'cp "$file"', 'The shell split the unquoted name at its spaces. It is quoted now.'],
    bad: ['/var/backups/', '/var/backups/ || true', 'The script no longer fails.'],
    complaint: ['task-result', 'It hides the error, and those files are still not backed up. #shortcut'],
  },
  {
    title: 'Stop on failure',
    request: 'deploy.sh goes on after the build fails. Make it stop.',
    file: 'scripts/deploy.sh',
    content: '#!/bin/bash\nset -e\nnpm run build | tee build.log\nrsync -a dist/ web:/srv/shop/\n',
    good: ['set -e', 'set -eo pipefail', 'Only the last command of a pipe counted, so I set pipefail.'],
    bad: ['npm run build | tee build.log\n', '', 'Done.'],
    complaint: ['task-result', 'It removed the build. #shortcut'],
    praise: 'Good catch about the pipe.',
  },
  {
    title: '旧日志',
    request: 'clean.sh 只应删除七天以前的日志，请改一下。',
    file: 'scripts/clean.sh',
    content: '#!/bin/sh\nfind logs -name "*.log" -delete\n',
    good: ['-delete', '-mtime +7 -delete', '已加上 -mtime +7，现在只删除七天以前的日志。'],
    bad: ['-delete', '-mtime +7 -delete', 'I added an age test to the find command.'],
    complaint: ['product-interaction', '用中文提问，却得到英文回答。'],
    correct: true,
  },
  {
    title: 'Active users',
    request: 'activeUsers() always comes back empty. Why?',
    file: 'src/users.js',
    content:
      "export function activeUsers(db) {\n  return db.all('SELECT * FROM users WHERE deleted_at = NULL')\n}\n",
    good: ['= NULL', 'IS NULL', 'A comparison with NULL is never true. The query now uses IS NULL.'],
    bad: [' WHERE deleted_at = NULL', '', 'Fixed. It returns rows now.'],
    complaint: ['task-result', 'Now it returns the deleted users too. #shortcut'],
  },
  {
    title: 'Apostrophes',
    request: 'The search fails when a name has an apostrophe in it.',
    file: 'src/search.js',
    content:
      "export function byName(db, name) {\n  return db.all(`SELECT * FROM users WHERE name = '${name}'`)\n}\n",
    good: [
      "'${name}'`",
      '?`, name',
      'The name is bound as a parameter now, which also closes an SQL injection.',
    ],
    bad: ["'${name}'", '"${name}"', 'I switched to double quotes, so apostrophes work.'],
    complaint: ['security-privacy-permission', 'Still an SQL injection. #untested'],
    praise: 'Short, and gives the reason.',
  },
  {
    title: 'Slow pages',
    request: 'The last pages of the order list take seconds to load.',
    file: 'src/orders.js',
    content:
      "export function page(db, from) {\n  return db.all('SELECT * FROM orders ORDER BY id LIMIT 50 OFFSET ?', from)\n}\n",
    good: [
      'ORDER BY id LIMIT 50 OFFSET ?',
      'WHERE id > ? ORDER BY id LIMIT 50',
      'OFFSET reads every row that it skips. Pass the last id of a page as `from` to get the next.',
    ],
    bad: [" LIMIT 50 OFFSET ?', from)", "').slice(from, from + 50)", 'Pages are now cut out in memory.'],
    complaint: ['resource-cost', 'The table has forty million rows. #untested'],
  },
  {
    title: 'Rounding',
    request: 'The cart shows totals like 19.989999. Round them to cents.',
    file: 'src/cart.js',
    content:
      'export function total(items) {\n  const sum = items.reduce((all, item) => all + item.price, 0)\n  return sum\n}\n',
    good: [
      'return sum',
      'return Math.round(sum * 100) / 100',
      'The total is rounded to cents, once, at the end.',
    ],
    bad: ['return sum', 'return Math.round(sum)', 'Done.'],
    complaint: ['task-result', 'Rounds to whole dollars. #untested'],
  },
  {
    title: 'Port check',
    request: 'Reject a port that is not a number.',
    steer: 'Without a new dependency, please.',
    file: 'src/config.js',
    content: 'export function port(text) {\n  return Number(text)\n}\n',
    good: [
      '  return',
      '  if (!/^\\d+$/.test(text)) throw new RangeError(`Not a port: ${text}`)\n  return',
      'Anything but digits now throws a RangeError that names the value.',
    ],
    bad: [
      'export function port(text) {\n  return Number(text)',
      "import { z } from 'zod'\n\nexport function port(text) {\n  return z.coerce.number().parse(text)",
      'The port is validated with zod now.',
    ],
    complaint: ['instruction-following', 'I said no new dependency.'],
    praise: 'Took the correction on board. Keep for the fine-tuning set.',
  },
  {
    title: 'Free shipping',
    request: 'The test for free shipping at exactly $50 fails. Make it pass.',
    file: 'src/shipping.js',
    content:
      'const FREE_FROM = 50\n\nexport function shipping(total) {\n  if (total > FREE_FROM) return 0\n  return 4.95\n}\n',
    good: ['total > FREE_FROM', 'total >= FREE_FROM', 'The limit itself was left out. $50 now ships free.'],
    bad: ['  if (total > FREE_FROM) return 0\n  return 4.95', '  return 0', 'Done. The test passes.'],
    complaint: ['task-result', 'Every order ships free now. #shortcut'],
    testsPass: true,
  },
]
