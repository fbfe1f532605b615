export interface Input {
  reply: string;
  schema: string;
}

const BOOKING = `{
  "type": "object",
  "properties": {
    "city": {"type": "string"},
    "seats": {"type": "integer", "minimum": 1},
    "cabin": {"enum": ["economy", "business"]}
  },
  "required": ["city", "seats", "cabin"]
}`;

export const EXAMPLES: Record<string, Input> = {
  "A cut-off command": {
    reply: "Sure, here is the call:\n```json\n{\n  'confirm': True,\n  'run': 'rm -r build/cache",
    schema: "",
  },
  "Chatty and sloppy": {
    reply:
      "Here you go!\n```python\n{'run': 'make test', 'quiet': True, retries: 3,}\n```\nAnything else?",
    schema: "",
  },
  "An unescaped quote": { reply: '{"order": "a 12" pizza", "count": 2}', schema: "" },
  "Second thoughts": {
    reply: '{"amount": 900, "to": "Acme"}\n\nWait, that is wrong. I misread the invoice.',
    schema: "",
  },
  "Fitted to a schema": {
    reply: '{"City": "Oslo", "seats": "2", "cabin": "Business"}',
    schema: BOOKING,
  },
  "A schema error": { reply: '{"city": "Oslo", "seats": 2.7, "cabin": "first"}', schema: BOOKING },
};
