-- A ledger of format 1, as jmend wrote it. Never edit this.
PRAGMA application_id = 1246580292;
PRAGMA user_version = 1;
PRAGMA foreign_keys = off;
BEGIN TRANSACTION;
CREATE TABLE answers (
  question BLOB PRIMARY KEY,
  settings TEXT NOT NULL,
  reply BLOB,
  failure TEXT
) STRICT;
INSERT INTO "answers" VALUES(X'A63510F52179294CA010B6B82E939AD1B8B1A0B31CD9FBF215A256866DA86D5A','b0c36fd26c4fd2cdbdefdb4e131f15d73a5a4d76d8e7b5e19ea4add6df13b575',X'4920616D206E6F7420737572652E0A',NULL);
INSERT INTO "answers" VALUES(X'652B0F0C6CAF3B7B69C00618AEDC4BF0EBCBA7B9AE8A648915799A6D75AD9FA5','b0c36fd26c4fd2cdbdefdb4e131f15d73a5a4d76d8e7b5e19ea4add6df13b575',X'7B226974656D223A20226368616972222C2022636F756E74223A2031322C20227370656564223A20227374616E64617264227D0A',NULL);
CREATE TABLE field_values (
  run INTEGER NOT NULL REFERENCES runs,
  path TEXT NOT NULL,
  value TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (run, path, value)
) STRICT, WITHOUT ROWID;
INSERT INTO "field_values" VALUES(1,'/speed','"express"',2);
INSERT INTO "field_values" VALUES(1,'/speed','"standard"',2);
CREATE TABLE rows (
  run INTEGER NOT NULL REFERENCES runs,
  line INTEGER NOT NULL,
  id TEXT,
  verdict TEXT NOT NULL,
  retries INTEGER NOT NULL,
  attempts TEXT,
  dead_letter TEXT,
  PRIMARY KEY (run, line)
) STRICT, WITHOUT ROWID;
INSERT INTO "rows" VALUES(1,1,'1','accept',0,NULL,NULL);
INSERT INTO "rows" VALUES(1,2,'2','accept_after_repair',0,'[{"verdict":"accept_after_repair","codes":[{"code":"R020","path":""},{"code":"R003","path":"/item"},{"code":"R003","path":"/count"},{"code":"R003","path":"/speed"},{"code":"R020","path":""},{"code":"R100","path":"/count"},{"code":"R103","path":"/speed"}]}]',NULL);
INSERT INTO "rows" VALUES(1,3,'3','accept',0,NULL,NULL);
INSERT INTO "rows" VALUES(1,4,'4','review',0,'[{"verdict":"review","codes":[{"code":"F020","path":"/count","message":"found 5, but the source does not have the number \"5\""}]}]','{"id":4,"text":"{\"item\": \"shelf\", \"count\": 5, \"speed\": \"standard\"}","source":"3 shelves, no hurry.","line":4,"outcome":{"verdict":"review","value":null,"complete":true,"records":[],"omitted":0,"findings":[{"code":"F020","name":"not-in-source","start":27,"end":28,"line":1,"column":28,"path":"/count","message":"found 5, but the source does not have the number \"5\""}],"feedback":"At /count: found 5, but the source does not have the number \"5\". Send the whole value again as one complete, strict JSON value.","resume":null}}');
INSERT INTO "rows" VALUES(1,5,'5','accept',0,NULL,NULL);
INSERT INTO "rows" VALUES(2,1,'3','accept',1,'[{"verdict":"review","codes":[{"code":"R030","path":"","message":"the value is cut off; closed what was open, and the rest is unknown"},{"code":"F010","path":"","message":"the required key \"speed\" is missing"},{"code":"F020","path":"/count","message":"found 1, but the source does not have the number \"1\""}]},{"verdict":"accept"}]',NULL);
INSERT INTO "rows" VALUES(2,2,'4','review',1,'[{"verdict":"review","codes":[{"code":"F020","path":"/count","message":"found 5, but the source does not have the number \"5\""}]},{"verdict":"reject"}]','{"id":4,"text":"{\"item\": \"shelf\", \"count\": 5, \"speed\": \"standard\"}","source":"3 shelves, no hurry.","line":2,"outcome":{"verdict":"review","value":null,"complete":true,"records":[],"omitted":0,"findings":[{"code":"F020","name":"not-in-source","start":27,"end":28,"line":1,"column":28,"path":"/count","message":"found 5, but the source does not have the number \"5\""}],"feedback":"At /count: found 5, but the source does not have the number \"5\". Send the whole value again as one complete, strict JSON value.","resume":null,"attempts":[{"verdict":"review","complete":true,"records":[],"omitted":0,"findings":[{"code":"F020","name":"not-in-source","start":27,"end":28,"line":1,"column":28,"path":"/count","message":"found 5, but the source does not have the number \"5\""}],"feedback":"At /count: found 5, but the source does not have the number \"5\". Send the whole value again as one complete, strict JSON value.","resume":null},{"verdict":"reject","complete":true,"records":[],"omitted":0,"findings":[],"feedback":"Your reply held no JSON value. Send one complete JSON value and nothing else.","resume":null}]}}');
CREATE TABLE runs (
  run INTEGER PRIMARY KEY,
  input TEXT NOT NULL,
  settings TEXT NOT NULL,
  started TEXT NOT NULL,
  finished TEXT
) STRICT;
INSERT INTO "runs" VALUES(1,'replies.jsonl','609894957f2876ad44c87f2b4dba1c29740c7e855fee507c83bec1f59e081d98','2026-12-25T12:37:40Z','2026-12-25T12:37:40Z');
INSERT INTO "runs" VALUES(2,'again.jsonl','b0c36fd26c4fd2cdbdefdb4e131f15d73a5a4d76d8e7b5e19ea4add6df13b575','2026-12-25T12:37:40Z','2026-12-25T12:37:40Z');
COMMIT;
