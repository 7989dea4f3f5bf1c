"""Where the camera pointed, by each maker's tags and conventions."""

from __future__ import annotations

from ..geodesy import wrap_degrees
from .headers.xmp import CAMERA_NAMESPACE
from .optics import panorama_sweep
from .record import Photo
from .values import ROUNDING, TagValues

#: Tags that hold a direction, best first: where the camera points, then where the aircraft does.
#: GPSDestBearing and GPSTrack are not among them: they describe the journey.
DIRECTION_TAGS = (
    "GimbalYawDegree",  # DJI, and Autel's newer firmware
    "CameraYawDegree",  # Parrot
    "CameraOrientationNEDYaw",  # Skydio
    "CameraYaw",  # Teal
    "GPSImgDirection",
    "MAPCompassHeading",
    "PoseHeadingDegrees",
    "Camera:Yaw",
    "FlightYawDegree",
)
#: Tags that hold degrees above the horizon. The first is the gimbal's.
PITCH_TAGS = (
    "GimbalPitchDegree",
    "CameraPitchDegree",
    "CameraOrientationNEDPitch",
    "CameraPitch",
    "CameraElevationAngle",
)
#: Devices without a compass copy their course into these.
_COMPASS_TAGS = ("GPSImgDirection", "MAPCompassHeading")
#: Within this many degrees of straight down or up, the frame holds what lies on every side.
VERTICAL_MARGIN = 10.0
#: A panorama that spans this many degrees shows every side too.
FULL_SWEEP = 330.0
#: Degrees that no aircraft tilts a camera behind straight down.
FURTHEST_BACK = 45.0

IDLE_GIMBAL = "gimbal not recorded: direction is the aircraft's"
COURSE = "direction is the course of travel, not the camera's"
DOWN, UP = "camera points straight down", "camera points straight up"


def read_aim(photo: Photo, tags: TagValues) -> None:
    """Fill in the recorded direction and the pitch, and `aimless` if that is no line of sight."""
    has_gimbal = "GimbalYawDegree" in tags.merged
    is_idle = has_gimbal and _gimbal_is_idle(tags)
    corrected = ("GPSImgDirection",) if tags.is_corrected("GPSImgDirection") else ()
    _read_yaw(photo, tags, corrected + DIRECTION_TAGS[is_idle:])
    photo.pitch = tags.number(*PITCH_TAGS[is_idle:])
    if has_gimbal:
        photo.flight_yaw = tags.number("FlightYawDegree")
    if is_idle and photo.azimuth_source == "FlightYawDegree":
        if all(tags.number(f"Flight{axis}Degree") == 0 for axis in ("Yaw", "Pitch", "Roll")):
            photo.aimless = "direction is a placeholder: every angle is 0"
        else:
            photo.add_note(IDLE_GIMBAL)
    if photo.azimuth_source == "CameraYaw":
        _add_platform(photo, tags)
    if photo.pitch is None and (pitch := tags.number("Camera:Pitch")) is not None:
        _read_camera_pitch(photo, pitch, tags)
    if (sweep := panorama_sweep(tags)) is not None:
        _centre_panorama(photo, sweep, tags)
    if photo.pitch is not None and abs(photo.pitch) >= 90 - VERTICAL_MARGIN:
        photo.aimless = DOWN if photo.pitch < 0 else UP


def _gimbal_is_idle(tags: TagValues) -> bool:
    """Drones that do not record their gimbal write 0 for all its angles."""
    yaw, pitch = tags.number("GimbalYawDegree"), tags.number("GimbalPitchDegree")
    return yaw == pitch == 0 and not tags.number("GimbalRollDegree")


def _read_yaw(photo: Photo, tags: TagValues, names: tuple[str, ...]) -> None:
    """The first direction that is not a copy of the course, or failing that such a copy."""
    course = tags.number("GPSTrack")
    for name in filter(tags.merged.__contains__, names):
        angle, block = tags.located(name)
        if angle is None:
            continue
        is_copy = course is not None and _apart(angle, course) <= ROUNDING
        is_course = is_copy and name in _COMPASS_TAGS
        reference = str(block.get(name + "Ref"))[:1].upper()
        photo.azimuth_raw, photo.azimuth_source = angle, name
        photo.north_ref_raw = reference if reference in ("T", "M") else None
        photo.aimless = COURSE if is_course else None
        if not is_course:
            return


def _add_platform(photo: Photo, tags: TagValues) -> None:
    """Teal's angles may count from north or from the aircraft. Its camera faces forward, so the
    right reading is the one nearer the nose."""
    yaw, nose = photo.azimuth_raw, tags.number("PlatformYaw")
    if yaw is not None and nose is not None and _apart(yaw, 0) < _apart(yaw, nose):
        photo.azimuth_raw, photo.azimuth_source = (yaw + nose) % 360, "PlatformYaw + CameraYaw"
        if photo.pitch is not None:
            photo.pitch += tags.number("PlatformPitch") or 0


def _read_camera_pitch(photo: Photo, pitch: float, tags: TagValues) -> None:
    """Pix4D defines Camera:Pitch from straight down, but not all who write it follow that."""
    namespace = str(tags.merged.get(CAMERA_NAMESPACE, "pix4d")).lower()
    make, model = ((tags.text(name) or "").lower() for name in ("Make", "Model"))
    is_pix4d = "pix4d" in namespace or "sensefly" in namespace
    # Autel's XL models, some of which call their make "Camera", count from the horizon. Its older
    # ones follow Pix4D, and then never go below 0.
    is_autel = make.startswith("autel") or make == "camera"
    if (
        (is_autel and (model.startswith("xl") or pitch < -1))
        or (make.startswith("parrot") and not is_pix4d)
        or pitch <= -FURTHEST_BACK
    ):
        photo.pitch = pitch
    elif is_pix4d:
        photo.pitch = abs(pitch) - 90
        # Tilted back or to the side, as by a gust, a mapping camera does not face its yaw.
        if pitch < min(abs(tags.number("Camera:Roll") or 0), FURTHEST_BACK):
            photo.aimless = DOWN


def _centre_panorama(photo: Photo, sweep: float, tags: TagValues) -> None:
    """PoseHeadingDegrees is the middle of the whole sphere, wherever the picture was cut from."""
    left, full = tags.number("CroppedAreaLeftPixels"), tags.positive("FullPanoWidthPixels")
    pose = tags.number("PoseHeadingDegrees")
    if sweep >= FULL_SWEEP:
        photo.aimless = "a full panorama aims at nothing"
    elif pose is not None and left is not None and full:
        if _apart(pose, photo.azimuth_raw or 0) >= 1:  # else it shares EXIF's north, and its faults
            photo.north_ref_raw = photo.aimless = None
        photo.azimuth_raw = (pose + 360 * left / full + sweep / 2 - 180) % 360
        photo.azimuth_source = "PoseHeadingDegrees"


def _apart(one: float, other: float) -> float:
    return abs(wrap_degrees(one - other))
