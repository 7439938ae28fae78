"""The demo's body: 21 joints named as the Kinect v2 names them."""

from mocapsum_core.body.model import Body, Part, Side, Subject

DANCERS = ("Leader", "Follower")

_CHAINS: tuple[tuple[str, Side, Part, tuple[str, ...]], ...] = (
    ("", "centre", "torso", ("SpineBase", "SpineMid", "SpineShoulder")),
    ("SpineShoulder", "centre", "head", ("Neck", "Head")),
    ("SpineShoulder", "left", "arms", ("ShoulderLeft", "ElbowLeft", "WristLeft", "HandLeft")),
    ("SpineShoulder", "right", "arms", ("ShoulderRight", "ElbowRight", "WristRight", "HandRight")),
    ("SpineBase", "left", "legs", ("HipLeft", "KneeLeft", "AnkleLeft", "FootLeft")),
    ("SpineBase", "right", "legs", ("HipRight", "KneeRight", "AnkleRight", "FootRight")),
)
JOINTS = tuple(joint for *_, joints in _CHAINS for joint in joints)
POINT_NAMES = tuple(f"{dancer}:{joint}" for dancer in DANCERS for joint in JOINTS)


def demo_body() -> Body:
    links = [
        (JOINTS.index(parent), JOINTS.index(child))
        for root, _, _, joints in _CHAINS
        for parent, child in zip((root, *joints), joints, strict=False)
        if parent
    ]
    firsts = {dancer: number * len(JOINTS) for number, dancer in enumerate(DANCERS)}
    return Body(
        dancers=tuple(Subject(name, tuple(range(at, at + len(JOINTS)))) for name, at in firsts.items()),
        bones=tuple((at + parent, at + child) for at in firsts.values() for parent, child in links),
        sides=tuple(side for _, side, _, joints in _CHAINS for _ in joints) * len(DANCERS),
        parts=tuple(part for _, _, part, joints in _CHAINS for _ in joints) * len(DANCERS),
    )
