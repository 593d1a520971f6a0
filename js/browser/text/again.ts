/** The words for trying again, for two answers side by side, and for the chart that compares models. */
export const againEn = {
  'again.title': 'Try again with another model',
  'again.model': 'Model',
  'again.sameModel': '{name} (gave this answer)',
  'again.fork':
    'The same request goes to a branch from just before this turn. Your default model stays as it is.',
  'again.new':
    'The same request goes to a new session, which has your default permissions. Your default model stays as it is.',
  'again.steers': 'Messages that came while the agent was at work ({count}) are not sent again.',
  'again.warning': 'Tools will really run, and the workspace is not rolled back.',
  'again.changed': 'This turn changed:',
  'again.unchanged': 'This turn edited no files.',
  'again.commands': 'It also ran commands, which may have changed other files.',
  'again.start': 'Send again',
  'again.starting': 'Starting…',
  'again.open': 'Open the new session',
  'again.unread': 'This turn could not be read.',
  'again.gone': 'This answer is not in the session’s stored log. Reload the page.',
  'again.not-asked': 'This turn did not begin with a message of yours, so there is nothing to send again.',
  'again.attachment':
    'The request has a file attached, which dsh does not give back. Use Branch and attach it again.',
  'again.unnumbered': 'The log does not say where this turn begins, so dsh cannot branch before it.',
  'again.noModels': 'dsh lists no models. Add one in its settings.',
  'again.failed.prepare': 'Nothing was sent.',
  'again.failed.model':
    'Nothing was sent: dsh refused this model for this request. It may be unavailable, or take no images. Choose another.',
  'again.failed.send': 'dsh did not confirm the request. Look in the new session before you send it again.',
  'again.unopened':
    'The request is running in a new session, which the app cannot open yet. Reload the page.',
}

export const againZh: Record<keyof typeof againEn, string> = {
  'again.title': '换个模型再试',
  'again.model': '模型',
  'again.sameModel': '{name}（这条回答的模型）',
  'again.fork': '会从这一轮之前建立分支，并发送同样的请求。默认模型保持不变。',
  'again.new': '会新建一个使用默认权限的会话，并发送同样的请求。默认模型保持不变。',
  'again.steers': '智能体工作期间追加的 {count} 条消息不会重发。',
  'again.warning': '工具会真实执行，工作区不会回滚。',
  'again.changed': '这一轮改动了：',
  'again.unchanged': '这一轮没有编辑文件。',
  'again.commands': '这一轮还运行过命令，可能改动了其他文件。',
  'again.start': '重新发送',
  'again.starting': '正在启动…',
  'again.open': '打开新会话',
  'again.unread': '无法读取这一轮。',
  'again.gone': '已保存的会话日志里没有这条回答。请刷新页面。',
  'again.not-asked': '这一轮不是由你的消息发起的，没有可重发的请求。',
  'again.attachment': '请求带有附件，dsh 无法取回。请建立分支后重新添加附件。',
  'again.unnumbered': '日志没有记录这一轮的起点，dsh 无法在它之前建立分支。',
  'again.noModels': 'dsh 没有可用的模型。请在设置中添加。',
  'again.failed.prepare': '请求未发送。',
  'again.failed.model': '请求未发送：dsh 拒绝用该模型处理这个请求。它可能不可用，或不支持图片。请换一个。',
  'again.failed.send': 'dsh 没有确认收到请求。再次发送前，请先查看新会话。',
  'again.unopened': '请求已在新会话中运行，但应用暂时无法打开它。请刷新页面。',
}
