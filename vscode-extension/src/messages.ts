// What the extension and its chat view say to each other.
import type { ChangedFile } from './hunks';
import type { AgentEvent, Mention, Problem, Status } from './protocol';

/** A status with its hunks summed up, so that a large proposal makes a small message. */
export interface Summary extends Omit<Status, 'diff' | 'hunks' | 'turns'> {
  files: ChangedFile[];
  accepted: number;
  /** Whether an accepted hunk is not committed yet. */
  committable: boolean;
  /** The lines of a proposal that is small enough to read in the chat. */
  preview: string[];
}

export type ToView =
  | { type: 'events'; events: AgentEvent[]; reset: boolean }
  | { type: 'status'; summary?: Summary }
  | { type: 'model'; name: string }
  | { type: 'place'; label: string }
  | { type: 'mentions'; typed: string; mentions: Mention[] }
  | { type: 'unsent'; prompt: string }
  | { type: 'offer'; prompt: string }
  | { type: 'focus' };

export const viewCommands = [
  'chat.stop', 'model.pick', 'model.setUp', 'file.open', 'file.accept', 'file.reject',
  'proposal.accept', 'proposal.reject', 'proposal.undo', 'proposal.redo', 'proposal.recheck',
  'proposal.commit', 'proposal.effects', 'process.stop',
] as const;

export type FromView =
  | { type: 'ready' }
  | { type: 'focused'; focused: boolean }
  | { type: 'ask'; prompt: string; mode: string; withPlace: boolean }
  | { type: 'answer'; question: string; answer: string; reason?: string }
  | { type: 'complete'; typed: string }
  | { type: 'problem'; problem: Problem }
  | { type: 'copy'; text: string }
  | { type: 'command'; command: (typeof viewCommands)[number]; ids?: string[] };
