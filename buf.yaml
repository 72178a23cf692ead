version: v2
modules:
  - path: protos
lint:
  use: [STANDARD, COMMENT_SERVICE]
  # As in Google's API guidelines, a call returns its resource, and calls about one thing share a request.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_REQUEST_STANDARD_NAME, RPC_RESPONSE_STANDARD_NAME]
# `make check` compares the protos with each release's, which are kept in tests/stored.
breaking:
  use: [FILE]
  ignore_only:
    # Release 0.2.0 had a LogPartService there, which only its own services could call.
    SERVICE_NO_DELETE: [protos/ballotcast/v1/log_service.proto]
