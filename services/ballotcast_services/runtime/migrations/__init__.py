"""The numbered changes to the database, which `Database.migrate` applies in order and in one transaction.

A migration is a file of SQL, or a module with `async def migrate(connection)`. It must do the same in every later
release, so a module imports the protos and `batches`, and copies whatever else it needs of the library. It may call
the library only for results that the tests of tests/stored hold fixed.
"""
