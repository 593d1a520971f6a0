import type { AddRuleRequest, ListRulesRequest, RemoveRuleRequest } from './types'
import type { Result, RuleChanges, RuleList, RuleRefusal } from './types'

/** Instructions to the model, kept in one marked block of an instruction file and nowhere else. */
export interface Rules {
  /** The rules that hold in a workspace, whether each worked, and the complaints that have none. */
  listRules(request?: ListRulesRequest): Promise<Result<RuleList, RuleRefusal>>
  /** Writes a rule, which dsh then sends to the model with every request. Repeating it changes nothing. */
  addRule(request: AddRuleRequest): Promise<Result<RuleChanges, RuleRefusal>>
  /** The block goes with its last rule. */
  removeRule(request: RemoveRuleRequest): Promise<Result<RuleChanges, RuleRefusal>>
}
