"""Shared widgets and layout factories. They display plain text, never HTML."""

import html
from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from strive_desktop.ui import theme

STRETCH = None
# An int is a spacing in pixels; None is `STRETCH`.
type LayoutItem = QWidget | QLayout | int | None
type Margins = tuple[int, int, int, int]


def create_label(
    text: str = "",
    object_name: str = "",
    scale: float = 1.0,
    weight: QFont.Weight = QFont.Weight.Normal,
    wrap: bool = False,
) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setObjectName(object_name)
    label.setFont(theme.get_font(scale, weight))
    label.setWordWrap(wrap)
    if wrap:
        label.setMinimumWidth(1)  # otherwise one long word would widen the window
    return label


def centre_label(label: QLabel) -> QLabel:
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return label


def create_key_label(key: str) -> QLabel:
    label = centre_label(create_label(key, "key", 0.85, theme.MEDIUM))
    label.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return label


def create_button(text: str, on_click: Callable[[], object], object_name: str = "") -> QPushButton:
    button = QPushButton(escape_menu_text(text))
    button.setObjectName(object_name)
    button.setAutoDefault(True)  # Enter clicks the focused button
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: on_click())
    return button


def escape_menu_text(text: str) -> str:
    """Escape `text` for a menu or button, where "&" marks a mnemonic and a tab a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def escape_tooltip(text: str) -> str:
    """Return `text` as escaped HTML, because tooltips detect rich text heuristically."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def create_row(*items: LayoutItem, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _create_box_layout(QBoxLayout.Direction.LeftToRight, items, spacing, margins)


def create_column(
    *items: LayoutItem, spacing: int = 8, margins: Margins = (0, 0, 0, 0)
) -> QBoxLayout:
    return _create_box_layout(QBoxLayout.Direction.TopToBottom, items, spacing, margins)


def create_panel(layout: QLayout, object_name: str = "") -> QFrame:
    panel = QFrame()
    panel.setObjectName(object_name)
    panel.setLayout(layout)
    return panel


class ScrollPage(QScrollArea):
    """A vertical scroll area whose content can be replaced."""

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def set_content(self, layout: QLayout) -> None:
        if old_content := self.takeWidget():
            # Deferred, because one of its buttons may be the caller.
            old_content.deleteLater()
        self.setWidget(create_panel(layout, "page"))


class IconWidget(QWidget):
    """An icon that is painted in the current theme's colour."""

    def __init__(self, icon_name: str, size: int) -> None:
        super().__init__()
        self.icon_name = icon_name
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_icon(painter, self.rect(), self.icon_name, theme.get_colours().faint)


class ElidedLabel(QLabel):
    """A single-line label that elides its text when the layout shrinks it."""

    def __init__(self, text: str = "", object_name: str = "", font: QFont | None = None) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setObjectName(object_name)
        self.setFont(font or theme.get_font())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        # The extra width prevents elision caused by rounding.
        return super().sizeHint() + QSize(2, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        elided_text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, elided_text)


class EmptyState(QFrame):
    """The icon, title and text that a pane shows when it has no content."""

    def __init__(self, icon_name: str = "mail", title: str = "", text: str = "") -> None:
        super().__init__()
        self._icon = IconWidget(icon_name, 44)
        self.title_label = centre_label(
            create_label(title, scale=1.15, weight=theme.BOLD, wrap=True)
        )
        self._text_label = centre_label(create_label(text, "muted", wrap=True))
        self.title_label.setHidden(not title)
        icon_row = create_row(STRETCH, self._icon, STRETCH)
        self.setLayout(
            create_column(
                STRETCH,
                icon_row,
                4,
                self.title_label,
                self._text_label,
                STRETCH,
                margins=(32, 0, 32, 60),
            )
        )

    def set_content(self, icon_name: str, title: str, text: str) -> None:
        self._icon.icon_name = icon_name
        self._icon.update()
        self.title_label.setText(title)
        self.title_label.show()
        self._text_label.setText(text)


def draw_icon(painter: QPainter, rect: QRect, icon_name: str, colour: str) -> None:
    pixel_ratio = painter.device().devicePixelRatio()
    painter.drawPixmap(
        rect.topLeft(), theme.render_icon(icon_name, colour, rect.width(), pixel_ratio)
    )


def show_popup_menu(menu: QMenu, widget: QWidget, point: QPoint) -> None:
    """Show `menu` at `point` in `widget` with its first action active, and delete it on close."""
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(widget.mapToGlobal(point))
    menu.setActiveAction(menu.actions()[0])


def set_style_property(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on, and repolish `widget`."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def _create_box_layout(
    direction: QBoxLayout.Direction, items: tuple[LayoutItem, ...], spacing: int, margins: Margins
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        else:
            layout.addLayout(item)
    return layout
