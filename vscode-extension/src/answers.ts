// What the keyboard says to a question.
import type { Question } from './protocol';

export interface Reply {
  answer: string;
  reason?: string;
}

/** Reads a message as an answer. An approval takes an option by its name or number, or "deny" and a reason. */
export function replyTo({ kind, options = [] }: Question, typed: string): Reply | undefined {
  if (kind === 'question') return { answer: typed };
  const answer = options.find((option, i) => option.toLowerCase() === typed.toLowerCase() || typed === String(i + 1));
  if (answer) return { answer };
  const reason = /^deny[,:]?\s+(.+)/is.exec(typed)?.[1];
  return reason && options.includes('deny') ? { answer: 'deny', reason } : undefined;
}

/** Whether Ctrl+Enter answers a question. It only ever allows, so that habit cannot run a command in the real project. */
export function canAllow(question?: Question): boolean {
  return question?.kind === 'approval' && (question.options ?? []).includes('allow');
}

/** The hint in the empty text box. */
export function howToAnswer(question: Question): string {
  if (question.kind === 'question') return 'Type your answer';
  if (canAllow(question)) return 'Ctrl+Enter allows it. Or type why not, and press Deny';
  return `Type ${(question.options ?? []).join(' or ')}, and press Enter`;
}
