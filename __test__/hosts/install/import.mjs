import { MessageFeedbackService } from 'dsh-local-feedback'
import rate from './rate.cjs'

await rate(MessageFeedbackService, 'import')
