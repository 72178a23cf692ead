"""The desk's acts on its inputs. Each is one function from the state and a request to a change and its Outcome."""
