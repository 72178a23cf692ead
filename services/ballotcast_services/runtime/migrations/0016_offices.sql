-- Both are empty for the presidency, which the trackers go with.
ALTER TABLE forecaster.runs ADD COLUMN office text NOT NULL DEFAULT '';
ALTER TABLE forecaster.acts ADD COLUMN office text NOT NULL DEFAULT '';
