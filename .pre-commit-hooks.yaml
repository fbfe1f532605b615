- id: jmend-check
  name: jmend (check)
  description: Fails for each file that is not strict JSON.
  entry: jmend --check --
  language: python
  types: [json]

- id: jmend-fix
  name: jmend (fix)
  description: Repairs each file in place if that needs no guess and deletes no words, and fails otherwise.
  entry: jmend --in-place --
  language: python
  types: [json]
