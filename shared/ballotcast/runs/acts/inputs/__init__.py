"""The desk's acts on its inputs. Each is one function from the state and a request to what changes, with its Outcome."""
