# `name` is a guard here: the patch applies only to the stock plugin's row.
- id: message-feedback
  name: '@deepseek-ai/dsh-message-feedback'
  disabled: true

- insert:
    - id: local-feedback
      name: dsh-local-feedback
