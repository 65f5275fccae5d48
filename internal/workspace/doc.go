// Package workspace is a project's files as agentls sees them: the stage, over unsaved buffers, over the disk.
// Paths are relative to the project's root and use slashes.
package workspace
