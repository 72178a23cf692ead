// A link to a state that was shared before the night opens at that state's count.

const [askedState] = address.read("state");
if (askedState && byId("night")) byId(`state-${askedState.toUpperCase()}`)?.scrollIntoView({ block: "center" });
