"""What every operator shares."""

from typing import Any, ClassVar

from ...sim.core.errors import USER_ERRORS
from ..runtime.scheduler import update_soon
from ..settings.properties import is_water, waters, why_read_only


def why_not_active(context: Any) -> str:
    """If the active object is a water that this file cannot change."""
    return why_read_only(context.active_object) if is_water(context.active_object) else ""


def water_in(context: Any) -> Any:
    """The active water; failing that a selected one, or the scene's only one."""
    if why_not_active(context):
        return None
    for found in (
        waters(filter(None, [context.active_object])),
        waters(context.selected_objects),
        waters(context.scene.objects),
    ):
        if len(found) == 1:
            return found[0]
    return None


class Action:
    """An operator whose expected failures become messages."""

    bl_options: ClassVar[set[str]] = {"REGISTER", "UNDO"}
    report: Any

    def act(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.act(context)
        except USER_ERRORS as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        update_soon()  # Blender reports no change to a list of objects
        return {"FINISHED"}


class WaterAction(Action):
    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set(why_not_active(context) or "Select a Swashline water")  # type: ignore[attr-defined]
        return water_in(context) is not None
