// What the server says of a recipe that is being edited. docs/api.md describes each field.

/**
 * @typedef {{field: string | null, file: string, line: number | null, message: string, hint: string}} Problem
 * @typedef {{file: string, digest: string, yaml: string, line: number, json: unknown, problems: Problem[]}} Source
 * @typedef {{id: string, title: string, about: string}} Template
 * @typedef {{field: string, kind: "run" | "prompt" | "fix", phase: string | null}} Task
 * @typedef {{upcoming: string[], workspace: string, ceilings: string[]}} Effect
 * @typedef {Source & {kind: string, fields: Record<string, string>, locked: Record<string, string>, tasks: Task[], effect: Effect | null}} Recipe
 * @typedef {Source & {default: string, lists: Record<string, string[]>}} PolicyRecipe
 * @typedef {{list: string, rule: string, remove: boolean}} RuleChange
 */

export {};
