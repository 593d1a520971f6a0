import type { MessageFeedbackService as StockService } from '@deepseek-ai/dsh-message-feedback'
import type * as Stock from '@deepseek-ai/dsh-message-feedback/types'
import type * as Ours from 'dsh-local-feedback'

interface StockIds {
  session: Stock.MessageFeedbackListRequest['sessionId']
  message: Stock.MessageFeedbackItem['messageId']
  version: Stock.MessageFeedbackVersion
}

type Assignable<From extends To, To> = [From, To]

export type Checks = [
  Assignable<Ours.MessageFeedbackService<StockIds>, Pick<StockService, 'list' | 'put' | 'delete'>>,
  Assignable<Ours.Item<StockIds>, Stock.MessageFeedbackItem>,
  Assignable<Ours.ListResult<StockIds>, Stock.MessageFeedbackListResult>,
  Assignable<Ours.PutResult<StockIds>, Stock.MessageFeedbackPutResult>,
  Assignable<Ours.DeleteResult<StockIds>, Stock.MessageFeedbackDeleteResult>,
  Assignable<Stock.MessageFeedbackListRequest, Ours.ListRequest>,
  Assignable<Stock.MessageFeedbackPutRequest, Ours.PutRequest>,
  Assignable<Stock.MessageFeedbackDeleteRequest, Ours.DeleteRequest>,
  // @ts-expect-error Plain strings are not the stock's branded ids. This fails if either side became `any`.
  Assignable<Ours.Item, Stock.MessageFeedbackItem>,
]
