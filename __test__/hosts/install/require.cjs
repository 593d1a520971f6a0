const { MessageFeedbackService } = require('dsh-local-feedback')
const rate = require('./rate.cjs')

void rate(MessageFeedbackService, 'require')
