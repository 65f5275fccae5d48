;;; agentls.el --- The agentls coding agent, through Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file, and run M-x agentls in a project's file.
;; Eglot gives a buffer one server, so agentls takes the place of the
;; project's language servers until M-x eglot-shutdown.

;;; Code:

(require 'eglot)

(defclass agentls-server (eglot-lsp-server) ())

(defun agentls ()
  "Offer the agent's code actions, and make agentls the project's server."
  (interactive)
  (unless (agentls-server-p (eglot-current-server))
    (dolist (buffer (project-buffers (eglot--current-project)))
      (when-let* ((server (and (buffer-live-p buffer)
                               (with-current-buffer buffer
                                 (and (eglot-managed-p) (eglot-current-server))))))
        (eglot-shutdown server)))
    (let ((eglot-sync-connect t)
          (eglot-server-programs
           '(((prog-mode text-mode conf-mode diff-mode) agentls-server "agentls" "serve"))))
      (call-interactively #'eglot)))
  (call-interactively #'eglot-code-actions))

(defun agentls--send-changes (server)
  "Send SERVER the changes that Eglot holds back until Emacs is idle."
  (dolist (buffer (eglot--managed-buffers server))
    (with-current-buffer buffer
      (eglot--signal-textDocument/didChange))))

(cl-defmethod eglot-handle-request :around
  ((server agentls-server) (_method (eql workspace/applyEdit)) &rest _)
  "Apply an edit from SERVER unasked, unless typing has overtaken it."
  (let ((eglot-confirm-server-edits nil) ; It is accepted, or else it is the conversation.
        (inhibit-message t))
    (agentls--send-changes server)
    (prog1 (cl-call-next-method)
      (agentls--send-changes server))))

;; Eglot leaves the accents in a server's file names as raw bytes.
(define-advice eglot-uri-to-path (:filter-return (path) agentls)
  (decode-coding-string path 'utf-8-unix))

(provide 'agentls)
;;; agentls.el ends here
