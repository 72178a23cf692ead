"""What an overlay's network policies allow, by Kubernetes' rules. No network plugin enforces them here."""

from ipaddress import ip_address, ip_network

from ballotcast.v1.input_service_pb2 import File, ListFeedsRequest
from ballotcast.v1.mapping_service_pb2 import ProposeMappingRequest
from ballotcast.v1.run_service_pb2 import GetRunRequest, StartRunRequest
from tests.deploy.workloads import of_kind, pod_templates, selects


def _matches(peer, labels, namespace, address):
    if "ipBlock" in peer:
        block = peer["ipBlock"]
        inside = [address and ip_address(address) in ip_network(each) for each in block.get("except", ())]
        return address and ip_address(address) in ip_network(block["cidr"]) and not any(inside)
    if "namespaceSelector" in peer:
        return namespace is not None and selects(peer["namespaceSelector"], namespace)
    return labels is not None and selects(peer["podSelector"], labels)


def permits(overlay, name, direction, port, *, pod=None, namespace=None, address=None):
    """One end of a TCP connection. The other is a pod of ours, a namespace's labels, or an outside address."""
    labels = {each: template["metadata"]["labels"] for each, template in pod_templates(overlay).items()}
    policies = [
        spec
        for spec in (each["spec"] for each in of_kind(overlay, "NetworkPolicy"))
        if selects(spec["podSelector"], labels[name])
        and direction.title()
        in spec.get("policyTypes", ["Ingress", "Egress"] if "egress" in spec else ["Ingress"])
    ]
    peers = "to" if direction == "egress" else "from"
    return not policies or any(
        ("ports" not in rule or port in [each["port"] for each in rule["ports"]])
        and (
            peers not in rule
            or any(_matches(each, labels.get(pod), namespace, address) for each in rule[peers])
        )
        for policy in policies
        for rule in policy.get(direction, ())
    )


def permitted(overlay, direction, ports):
    """Every (caller, callee, port) among the overlay's pods that the policies in one direction let through."""
    names = pod_templates(overlay)
    return {
        (own, other, port) if direction == "egress" else (other, own, port)
        for own in names
        for other in names
        for port in ports
        if permits(overlay, own, direction, port, pod=other)
    }


def call_every_service(admin):
    """Make each service call all that it ever calls. With no night open, night asks ingest for the cycle."""
    run = admin.run(StartRunRequest())
    admin.inputs.ListFeeds(ListFeedsRequest())
    admin.mappings.ProposeMapping(
        ProposeMappingRequest(kind="counts", file=File(content=b"state,dem,rep\nPA,2,1"))
    )
    admin.runs.StartRehearsal(GetRunRequest(run_id=run.id))
