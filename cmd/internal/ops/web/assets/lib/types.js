// The JSON of docs/api.md, as far as the pages read it. Times are RFC 3339.

/**
 * @typedef {{version: string, components: Record<string, string>, buildId: string}} Identity
 * @typedef {{name: string, description: string | null, state: string}} Listed
 * @typedef {{ok: number, failed: number}} Tally
 * @typedef {"needs_you" | "recovering" | "healthy" | "off"} Group
 * @typedef {{file: string, line: number, message: string, hint: string}} Problem
 * @typedef {{id: string, type: string, job: string | null, run: string | null, message: string, next: string | null}} Message
 * @typedef {Message & {since: string}} Item
 * @typedef {Message & {at: string}} Notice
 */

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {string} kind
 * @property {string | null} description
 * @property {string} file
 * @property {string | null} schedule
 * @property {string} state
 * @property {string | null} since
 * @property {Group} group
 * @property {string} chip
 * @property {string | null} note
 * @property {string} why
 * @property {string} then
 * @property {string | null} fix
 * @property {string | null} running
 * @property {boolean} paused
 * @property {boolean} stranded
 * @property {number} pending_events
 * @property {string | null} next_run_at
 * @property {number} consecutive_failures
 * @property {string | null} last_error
 * @property {string | null} last_run
 * @property {string | null} last_success_at
 * @property {Tally} recent
 * @property {Tally} lifetime
 * @property {string[]} history
 */

/**
 * @typedef {object} Connected
 * @property {{status: "alive" | "stopped" | "never", last_at: string | null, cron_line: string}} ticks
 * @property {{name: string, status: string, problem: string | null}[]} channels
 * @property {{pending: number, dead: number, last_error: string | null}} alerts
 * @property {{route: string, circuit: string, last_error: string | null, next_probe_at: string | null}[]} providers
 * @property {{host: string, hosts: Host[], unpublished: {run: string}[]} | null} fleet
 * @property {string | null} barred
 */

/**
 * @typedef {{name: string, last_tick_at: string, ticking: boolean, walle: string, revision: string | null, behind: boolean, ahead_s: number | null}} Host
 */

/**
 * @typedef {object} Overview
 * @property {string} at
 * @property {string} recipes
 * @property {Record<Group, {total: number, found: number}>} groups
 * @property {Job[]} jobs
 * @property {number} inbox
 * @property {Item[]} items
 * @property {number} healed
 * @property {{id: string, job: string, at: string}[]} heals
 * @property {Problem[]} problems
 * @property {string[]} unreadable
 * @property {Connected} connected
 */

/**
 * @typedef {{id: string, status: string, started_at: string, finished_at: string | null}} Past
 * @typedef {{job: string, state: string, past: Past[], upcoming: string[], past_cut: boolean, upcoming_cut: boolean}} Lane
 * @typedef {{at: string, from: string, to: string, lanes: Lane[], omitted: number}} Timeline
 */

/**
 * @typedef {object} JobDetail
 * @property {Job} job
 * @property {Run[]} runs
 * @property {boolean} more
 * @property {string[]} upcoming
 * @property {Notice[]} events
 * @property {Item[]} items
 * @property {Budget | null} budget
 * @property {boolean} agent
 * @property {boolean} require_acceptance
 * @property {string[]} actions
 */

/**
 * @typedef {{tokens: number | null, cached_tokens: number | null, cost_usd: number | null, actions: number | null, turns: number | null, incomplete: boolean}} Usage
 * @typedef {{phase: number, route: string, class: string | null, error: string | null, notes: string[]}} Attempt
 * @typedef {{check: string, ok: boolean, detail: string}} Evidence
 * @typedef {{path: string, size: number, sha256: string}} Artifact
 * @typedef {{status: string, summary: string, evidence: Evidence[], artifacts: Artifact[]}} Completion
 */

/**
 * @typedef {{category: string | null, error: string, tests: string[], places: string[]}} Failure
 * @typedef {{failure: number, status: string, files: string[]} & Record<"what" | "where" | "why" | "confidence" | "risk", string | null>} FixAttempt
 * @typedef {{failures: Failure[], attempts: FixAttempt[]} & Record<"name" | "result" | "cause" | "detail" | "branch", string | null>} Track
 * @typedef {{phase: number, tracks: Track[]} & Record<"result" | "branch" | "diff" | "report", string | null>} Repair
 */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} job
 * @property {string | null} slot
 * @property {number} missed_slots
 * @property {string | null} event
 * @property {string | null} from
 * @property {string} reason
 * @property {string} status
 * @property {string | null} stop_reason
 * @property {number | null} exit_code
 * @property {string | null} error
 * @property {string} started_at
 * @property {string | null} finished_at
 * @property {number | null} duration_ms
 * @property {string | null} workspace
 * @property {string | null} host
 * @property {{name: string, status: string}[]} phases
 * @property {Attempt[]} attempts
 * @property {string[]} changes
 * @property {Repair[]} repairs
 * @property {Usage} usage
 * @property {{at: string, resolution: string | null, note: string | null} | null} review
 * @property {{completion: Completion}} summary
 */

/**
 * @typedef {Run & {holding: boolean, known: string[], unknown: string[], check: string[]}} Incident
 * @typedef {{text: string, offset: number, next_offset: number, more: boolean, done: boolean, elsewhere: string | null}} LogPart
 * @typedef {{kind: string, text: string, tool: string | null}} Entry
 * @typedef {{done: boolean, omitted: number, entries: Entry[], elsewhere: string | null}} Conversation
 */

/**
 * @typedef {object} Proposal
 * @property {string} digest
 * @property {{section: string, name: string, value: string}[]} terms
 * @property {{section: string, name: string, was: string, now: string}[]} changes
 * @property {string[]} notes
 */

/**
 * @typedef {{max_wall_s: number, max_model_tokens: number, max_cost_usd: number, max_actions: number, max_runs_per_day: number, max_retries: number, max_turns: number}} Limits
 * @typedef {{job: string, budget: string | null, uses_models: boolean, limits: Limits, used: Usage & {runs_today: number, wall_s: number | null}}} Budget
 * @typedef {{budget: string, period: string, cap_usd: number, spent_usd: number | null, reserved_usd: number | null}} Pool
 * @typedef {{job: string, surface: string, target: string, enforcement: string, acceptance: string}} Grant
 * @typedef {object} Pack
 * @property {string} name
 * @property {string | null} source
 * @property {string | null} digest
 * @property {boolean} intact
 * @property {string | null} problem
 * @property {{trust: string, key: string | null, key_id: string | null}} publisher
 * @property {{name: string, accepted: boolean}[]} jobs
 */

/**
 * @typedef {object} Claim
 * @property {string} id
 * @property {string} state
 * @property {string} category
 * @property {string | null} context
 * @property {string} root_cause
 * @property {string | null} prevention
 * @property {string | null} domain
 * @property {string} project
 * @property {string | null} run
 * @property {string[]} tests
 * @property {string[]} files
 * @property {string} proposed_at
 * @property {string | null} note
 */

/**
 * @typedef {object} Policy
 * @property {string | null} file
 * @property {Problem[]} problems
 * @property {string} default
 * @property {string[]} allow
 * @property {string[]} ask
 * @property {string[]} deny
 * @property {string[]} verifier
 * @property {{entries: {id: string, description: string, example: string, on: boolean}[], added: string[]}} blocklist
 */

/**
 * @typedef {{at: string, source: string, run: string | null, tool: string, input: string, decision: string, stage: string, reason: string}} Decision
 * @typedef {{id: string, kind: string, state: string, since: string, why: string | null, provider: string | null, rule: string}} LearnedRule
 * @typedef {{id: string, tool: string, input: string, approvals: number, needed: number}} Signal
 * @typedef {{fingerprint: string, provider: string, outcome: string, seen: number, failures: number, suppressed: boolean, promoted: boolean, last_at: string} & Record<"command" | "diagnosis" | "cooldown_until", string | null>} Rescue
 * @typedef {{id: string, stage: string, provider: string | null, message: string, count: number, last_at: string}} Warning
 */

export {};
