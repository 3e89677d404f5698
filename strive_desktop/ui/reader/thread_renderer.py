"""Renders a thread into a `ThreadDocument`."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from strive_desktop.mail.message import Segment, Span, Zone
from strive_desktop.services.formatting import format_count
from strive_desktop.services.queries import MessageSummary, StoredMessage
from strive_desktop.ui import formatters, theme
from strive_desktop.ui.reader import folding
from strive_desktop.ui.reader.body_renderer import BodyRenderer
from strive_desktop.ui.reader.thread_document import BlockDecoration, DocumentAnchor, ThreadDocument
from strive_desktop.ui.reader.thread_state import ThreadViewState

_CURRENT_MESSAGE_MAX_CHARS = 8000
_OTHER_MESSAGE_MAX_CHARS = 2000
_MAX_COLLAPSED_RECIPIENTS = 2
_MAX_EXPANDED_RECIPIENTS = 1000
_MAX_ATTACHMENTS = 200
_MAX_BULK_EXPANSIONS = 10  # limits the collapsed messages that `ThreadView.expand_all` expands
_MAX_SEARCH_MATCHES = 500  # per rendered span
_FOLD_TEXTS = {
    Zone.QUOTED: "Quoted history",
    Zone.FORWARDED: "Forwarded message",
    Zone.FOOTER: "Footer",
}


class RendererCallbacks(NamedTuple):
    open_link: Callable[[str], object]
    save_attachment: Callable[[int, int], object]
    rebuild_document: Callable[[], object]


class ThreadRenderer:
    def __init__(
        self, document: ThreadDocument, thread_state: ThreadViewState, callbacks: RendererCallbacks
    ) -> None:
        self._document = document
        self._thread_state = thread_state
        self._callbacks = callbacks
        self._colours = theme.get_colours()
        self._is_first_entry = True
        self.expand_callbacks: list[Callable[[], object]] = []

    def render_entries(self, entries: Sequence[StoredMessage | MessageSummary | int]) -> None:
        for entry in entries:
            if isinstance(entry, int):
                self._document.append_block(
                    28, BlockDecoration("more", has_separator=not self._is_first_entry)
                )
                text = format_count(entry, "more message")
                self._render_expand_link(text, self._thread_state.extend_visible_range)
            elif isinstance(entry, MessageSummary):
                self._render_collapsed_message(entry)
            else:
                self._render_heading(entry)
                self._render_body(entry)
                self._render_attachments(entry)
            self._is_first_entry = False

    def _create_state_anchor(self, hint: str, update_state: Callable[[], object]) -> DocumentAnchor:
        """Return an anchor that calls `update_state`, and then rebuilds the document."""
        rebuild_document = self._callbacks.rebuild_document

        def on_activate() -> None:
            update_state()
            rebuild_document()

        return DocumentAnchor(hint, on_activate)

    def _render_expand_link(self, text: str, update_state: Callable[[], object]) -> None:
        document = self._document
        self.expand_callbacks.append(update_state)
        char_format = document.create_format(self._colours.accent, 0.94, theme.MEDIUM)
        document.append_text(
            text,
            document.create_anchor_format(char_format, self._create_state_anchor("", update_state)),
        )

    def _render_collapsed_message(self, summary: MessageSummary) -> None:
        document, colours = self._document, self._colours
        toggle = partial(self._thread_state.toggle_message, summary.id)
        if len(self.expand_callbacks) < _MAX_BULK_EXPANSIONS:
            self.expand_callbacks.append(toggle)
        anchor = self._create_state_anchor("", toggle)
        name = formatters.truncate_line(summary.sender, 60)
        document.append_block(
            28, BlockDecoration("avatar", name, has_separator=not self._is_first_entry)
        )
        document.record_heading_position(summary.id)
        document.append_text(
            name,
            document.create_anchor_format(
                document.create_format(colours.text, 1.0, theme.MEDIUM), anchor
            ),
        )
        document.append_text(
            f"   {formatters.format_short_timestamp(summary.timestamp)}",
            document.create_format(colours.muted, 0.9),
        )
        document.append_block(2, wrap=False)
        preview = formatters.format_preview(summary.preview, 200)
        document.append_text(
            preview,
            document.create_anchor_format(document.create_format(colours.muted, 0.94), anchor),
        )

    def _render_heading(self, message: StoredMessage) -> None:
        document, colours = self._document, self._colours
        name = formatters.truncate_line(message.sender.format_short(), 80) or "Unknown sender"
        document.append_block(
            28, BlockDecoration("avatar", name, has_separator=not self._is_first_entry)
        )
        document.record_heading_position(message.id)
        char_format = document.create_format(colours.text, 1.04, theme.BOLD)
        small_format = document.create_format(colours.muted, 0.9)
        if message.id != self._thread_state.message_id:
            toggle = partial(self._thread_state.toggle_message, message.id)
            char_format = document.create_anchor_format(
                char_format, self._create_state_anchor("", toggle)
            )
        document.append_text(name, char_format)
        if message.sender.name:
            document.append_text(
                f"   {formatters.truncate_line(message.sender.email, 80)}", small_format
            )
        document.append_block(2)
        document.append_text(
            formatters.format_full_timestamp(message.date.timestamp()), small_format
        )
        self._render_recipients(message)
        document.append_block(0, line_height_percent=40)

    def _render_recipients(self, message: StoredMessage) -> None:
        document, all_recipients_ids = self._document, self._thread_state.all_recipients_ids
        small_format = document.create_format(self._colours.muted, 0.9)
        max_recipients = (
            _MAX_EXPANDED_RECIPIENTS
            if message.id in all_recipients_ids
            else _MAX_COLLAPSED_RECIPIENTS
        )
        to, cc = message.to, message.cc
        for field, recipients in (
            ("to", to[:max_recipients]),
            ("cc", cc[: max(max_recipients - len(to), 0)]),
        ):
            if names := ", ".join(
                formatters.truncate_line(recipient.format_short(), 60) for recipient in recipients
            ):
                document.append_text(f" · {field} {names}", small_format)
        if (hidden_count := len(to) + len(cc) - max_recipients) > 0:
            anchor = self._create_state_anchor(
                "Show them all", partial(all_recipients_ids.add, message.id)
            )
            document.append_text(
                f" and\u00a0{hidden_count:,}\u00a0more",
                document.create_anchor_format(small_format, anchor),
            )

    def _render_body(self, message: StoredMessage) -> None:
        document, text, segments = self._document, message.text, message.segments
        if message.unreadable:
            document.append_block(9, BlockDecoration("none"))
            document.append_text(message.unreadable, document.create_format(self._colours.error))
        open_link = self._callbacks.open_link
        body_renderer = BodyRenderer(
            document, message, lambda url: DocumentAnchor(url, partial(open_link, url), url)
        )
        is_current = message.id == self._thread_state.message_id
        answer_spans = self._thread_state.get_answer_spans(message)
        required_spans = (
            self._thread_state.get_required_spans(message) + body_renderer.rejected_spans
        )
        unfolded_spans = self._thread_state.unfolded_spans.get(message.id, ())
        max_chars = _CURRENT_MESSAGE_MAX_CHARS if is_current else _OTHER_MESSAGE_MAX_CHARS
        position = 0
        # Forwarded text that was not scored is only context for the authored text, so it is folded.
        fold_forwarded = message.sentences and not message.forwarded_count
        default_segments = [
            segment
            for segment in segments
            if not (fold_forwarded and segment.zone is Zone.FORWARDED)
        ]
        for span in folding.compute_visible_spans(
            text, default_segments, max_chars, required_spans, unfolded_spans
        ):
            self._render_fold(message, segments, Span(position, span.start))
            for start, end, zone in segments:
                if start < span.end and span.start < end:
                    visible_span = Span(max(start, span.start), min(end, span.end))
                    body_renderer.render_span(
                        visible_span,
                        zone,
                        [*answer_spans, *self._find_search_matches(text, visible_span)],
                    )
            position = span.end
        self._render_fold(message, segments, Span(position, len(text)))

    def _find_search_matches(self, text: str, span: Span) -> list[Span]:
        pattern = self._thread_state.search_pattern
        matches = islice(pattern.finditer(text, *span), _MAX_SEARCH_MATCHES) if pattern else ()
        return [Span(*match.span()) for match in matches]

    def _render_fold(self, message: StoredMessage, segments: Sequence[Segment], span: Span) -> None:
        if folding.is_blank(message.text, *span):
            return
        zone = next(
            (segment.zone for segment in segments if segment.end > span.start + 2), Zone.AUTHORED
        )
        text = (
            _FOLD_TEXTS.get(zone) or f"Show more ({formatters.format_size(span.end - span.start)})"
        )
        self._document.append_block(14, BlockDecoration("right"))
        self._render_expand_link(
            text, partial(self._thread_state.unfold_text, message.id, span.start)
        )

    def _render_attachments(self, message: StoredMessage) -> None:
        document, colours = self._document, self._colours
        for index, attachment in enumerate(message.attachments[:_MAX_ATTACHMENTS]):
            save = partial(self._callbacks.save_attachment, message.id, index)
            char_format = document.create_anchor_format(
                document.create_format(colours.accent), DocumentAnchor("Save this attachment", save)
            )
            document.append_block(6 if index else 16, BlockDecoration("attachment"))
            document.append_text(attachment.name, char_format)
            if attachment.size:
                document.append_text(
                    f"   {formatters.format_size(attachment.size)}",
                    document.create_format(colours.muted, 0.9),
                )
