"""A dialog that selects a date from a calendar."""

from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QToolButton, QWidget

from strive_desktop.ui import formatters, theme
from strive_desktop.ui.dialogs.base import BaseDialog


class DatePickerDialog(BaseDialog):
    def __init__(
        self, parent: QWidget, title: str, on_select: Callable[[date], None], min_date: date | None
    ) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(360)
        self.calendar = calendar = QCalendarWidget()
        calendar.setAccessibleName(title)
        calendar.setMinimumHeight(250)
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        calendar.setDateRange(_to_qdate(min_date or date(1971, 1, 1)), QDate(2999, 12, 31))
        calendar.setSelectedDate(_to_qdate(min_date or formatters.get_today()))
        for weekend_day in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            calendar.setWeekdayTextFormat(weekend_day, QTextCharFormat())
        for object_name, icon_name in (
            ("qt_calendar_prevmonth", "left"),
            ("qt_calendar_nextmonth", "right"),
        ):
            if arrow := calendar.findChild(QToolButton, object_name):
                arrow.setIcon(theme.create_icon(icon_name))
        calendar.activated.connect(self.accept)
        self.accepted.connect(lambda: on_select(formatters.from_qdate(calendar.selectedDate())))
        self.build_layout(calendar, confirm_text="Set")


def _to_qdate(day: date) -> QDate:
    return QDate(day.year, day.month, day.day)
