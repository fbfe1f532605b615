#!/bin/sh
# Stands in for a model's client, such as `llm`: it mends one reply, and declines any other.
if grep -q chair; then
  echo '{"item": "chair", "count": 12, "speed": "standard"}'
else
  echo 'I am not sure.'
fi
