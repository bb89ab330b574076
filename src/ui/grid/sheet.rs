//! Which place of the document stands at which row and column.

use std::sync::Arc;

use crate::spec::{Entry, EntryId, Field, Part, Place, Section, Spec, Table, TableKind};
use crate::ui::pages::SheetId;

/// A cell of a grid as it is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub row: usize,
    pub column: usize,
}

/// How a dictionary is sorted on screen. The file's order is left as it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sort {
    pub column: usize,
    pub is_backwards: bool,
}

/// What one column of an untransposed sheet holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Track {
    /// Only labels.
    Caption,
    Field(Field),
    Cells(usize),
}

/// One grid's view of one snapshot of the document.
#[derive(Clone)]
pub struct Sheet {
    pub id: SheetId,
    pub(super) spec: Spec,
    order: Option<Arc<[EntryId]>>,
    pub(super) tracks: Vec<Track>,
    /// How many entries or rows there are. One more line follows: of values, or to add with.
    pub(super) records: usize,
    pub(super) has_values: bool,
    pub(super) is_transposed: bool,
    /// If it is a form, and not rows and columns: the place of each field.
    pub(super) form: Vec<Place>,
}

impl Sheet {
    pub(super) fn new(
        spec: &Spec,
        id: SheetId,
        order: Option<Arc<[EntryId]>>,
        is_transposed: bool,
        shows_notes: bool,
    ) -> Sheet {
        let table = if let SheetId::Table(id) = id { spec.table(id) } else { None };
        let form = match id {
            SheetId::Header => Field::HEADER.map(Place::Header).into(),
            SheetId::Field(place) => vec![place],
            SheetId::Inspector(subject) => subject.places(spec),
            SheetId::Table(id) if table.is_some_and(Table::is_plain_definition) && !shows_notes => {
                vec![id.at(Part::Value(0))]
            }
            SheetId::Table(_) | SheetId::Dictionary(_) => Vec::new(),
        };
        let mut sheet = Sheet {
            id,
            spec: spec.clone(),
            order,
            tracks: vec![Track::Field(Field::Value)],
            records: form.len(),
            has_values: false,
            is_transposed: false,
            form,
        };
        match (id, table) {
            _ if sheet.is_form() => {}
            (SheetId::Dictionary(section), _) => {
                sheet.tracks = section.fields().iter().copied().map(Track::Field).collect();
                sheet.records =
                    sheet.order.as_ref().map_or(spec.count(section), |order| order.len());
            }
            (_, Some(table)) => {
                let is_mode = table.kind == TableKind::Mode;
                let has_modes = is_mode
                    || !table.mode_class.trim().is_empty()
                    || table.rows.iter().any(|row| !row.modes.is_empty());
                let fields = [
                    is_mode.then_some(Field::To),
                    table.rows.iter().any(|row| !row.each.is_empty()).then_some(Field::Each),
                    shows_notes.then_some(Field::Description),
                    shows_notes.then_some(Field::Requirements),
                ];
                let first = if has_modes { Track::Field(Field::Modes) } else { Track::Caption };
                sheet.tracks = [first]
                    .into_iter()
                    .chain((0..table.width().max(1)).map(Track::Cells))
                    .chain(fields.into_iter().flatten().map(Track::Field))
                    .collect();
                sheet.records = table.rows.len();
                sheet.has_values = !is_mode;
                sheet.is_transposed = is_transposed;
            }
            _ => {}
        }
        sheet
    }

    /// The same view of a document to which rows have been added.
    pub(super) fn of(&self, spec: &Spec) -> Sheet {
        let added =
            |section| spec.entries(section).skip(self.spec.count(section)).map(|(id, _)| id);
        let order = self
            .order
            .as_ref()
            .zip(self.section())
            .map(|(order, section)| order.iter().copied().chain(added(section)).collect());
        Sheet::new(
            spec,
            self.id,
            order,
            self.is_transposed,
            self.tracks.contains(&Track::Field(Field::Requirements)),
        )
    }

    pub fn is_form(&self) -> bool {
        !self.form.is_empty()
    }

    pub fn fields(&self) -> &[Place] {
        &self.form
    }

    pub(super) fn kind(&self) -> Option<TableKind> {
        Some(self.spec.table(self.table()?)?.kind)
    }

    pub(super) fn section(&self) -> Option<Section> {
        if let SheetId::Dictionary(section) = self.id { Some(section) } else { None }
    }

    pub(super) fn table(&self) -> Option<EntryId> {
        if let SheetId::Table(id) = self.id { Some(id) } else { None }
    }

    /// Whether it has a last line, of values or to add with.
    pub(super) fn can_grow(&self) -> bool {
        !self.is_form()
    }

    /// Whether rows stand in the file's order, so that moving one means something.
    pub(super) fn is_in_order(&self) -> bool {
        self.order.is_none()
    }

    /// Swaps a position's row and column if the sheet is transposed, in either direction.
    pub(super) fn turned(&self, Position { row, column }: Position) -> Position {
        if self.is_transposed {
            Position { row: column, column: row }
        } else {
            Position { row, column }
        }
    }

    /// One past the last row and column.
    pub(super) fn size(&self) -> Position {
        self.turned(Position {
            row: self.records + usize::from(self.can_grow()),
            column: self.tracks.len(),
        })
    }

    /// The nearest position that is in the sheet and is no caption.
    pub(super) fn clamp(&self, position: Position) -> Position {
        let size = self.size();
        let plain = self.turned(Position {
            row: position.row.min(size.row - 1),
            column: position.column.min(size.column - 1),
        });
        let is_caption =
            self.tracks[0] == Track::Caption || self.has_values && plain.row == self.records;
        self.turned(Position { column: plain.column.max(is_caption.into()), ..plain })
    }

    pub(super) fn first_position(&self) -> Position {
        self.clamp(self.turned(Position { row: 0, column: self.table().is_some().into() }))
    }

    pub(super) fn entry(&self, record: usize) -> Option<EntryId> {
        match (&self.order, self.id) {
            (_, SheetId::Table(id)) => Some(id),
            (Some(order), _) => order.get(record).copied(),
            _ => self.spec.id_at(self.section()?, record),
        }
    }

    pub(super) fn place(&self, position: Position) -> Option<Place> {
        let Position { row, column } = self.turned(position);
        if self.is_form() {
            return self.form.get(row).copied().filter(|_| column == 0);
        }
        let part = match (self.id, *self.tracks.get(column)?) {
            (_, Track::Caption) => return None,

            (_, Track::Cells(column)) if row == self.records && self.has_values => {
                Part::Value(column)
            }
            _ if row >= self.records => return None,
            (_, Track::Cells(column)) => Part::Cell { row, column },
            (SheetId::Table(_), Track::Field(field)) => Part::Row(row, field),
            (_, Track::Field(field)) => Part::Field(field),
        };
        Some(self.entry(row)?.at(part))
    }

    pub(super) fn position(&self, place: Place) -> Option<Position> {
        if self.is_form() {
            return Some(Position {
                row: self.form.iter().position(|it| *it == place)?,
                column: 0,
            });
        }
        let id = place.entry()?;
        let (row, track) = match (self.id, place.part()) {
            (SheetId::Dictionary(section), Part::Field(field)) if section == id.section => {
                let row = match &self.order {
                    Some(order) => order.iter().position(|it| *it == id)?,
                    None => self.spec.index_of(id)?,
                };
                (row, Track::Field(field))
            }
            _ if self.table() != Some(id) => return None,
            (_, Part::Field(_)) => return None,
            (_, Part::Value(column)) => (self.records, Track::Cells(column)),
            (_, Part::Row(row, field)) => (row, Track::Field(field)),
            (_, Part::Cell { row, column }) => (row.min(self.records), Track::Cells(column)),
        };
        Some(self.turned(Position { row, column: self.tracks.iter().position(|it| *it == track)? }))
    }

    pub(super) fn is_on_values(&self, position: Position) -> bool {
        self.has_values && self.turned(position).row == self.records
    }

    /// Whether typing here adds an entry or a row.
    pub(super) fn is_spare(&self, position: Position) -> bool {
        self.turned(position).row == self.records && !self.has_values
    }

    /// Adds an entry or a row before record `index`.
    pub(super) fn add_record(&self, spec: &mut Spec, index: usize) -> Option<EntryId> {
        if self.is_form() {
            return None;
        }
        let Some(section) = self.section() else {
            let table = spec.table_mut(self.table()?)?;
            table.rows.insert(index.min(table.rows.len()), table.blank_row());
            return self.table();
        };
        let before = self.entry(index).and_then(|id| spec.index_of(id));
        Some(spec.insert(before.unwrap_or(usize::MAX), Entry::blank(section)))
    }

    /// Whether a mode table's old mode is that of the row above, and so goes without saying.
    pub(super) fn repeats_mode(&self, Position { row, column }: Position) -> bool {
        let Some(table) = self.table().and_then(|id| self.spec.table(id)) else { return false };
        table.kind == TableKind::Mode
            && column == 0
            && (1..table.rows.len()).contains(&row)
            && table.rows[row].modes == table.rows[row - 1].modes
    }

    /// What stands where there is no place.
    pub(super) fn caption(&self, position: Position) -> String {
        let Position { row, column } = self.turned(position);
        match self.id {
            _ if column > 0 => String::new(),

            SheetId::Table(id) if row == self.records && self.has_values => {
                let is_event =
                    self.spec.table(id).is_some_and(|table| table.kind == TableKind::Event);
                format!("{}{} =", self.spec.text(id.name()).trim(), if is_event { "′" } else { "" })
            }
            SheetId::Table(_) if row < self.records => "always".into(),
            _ => "Type to add".into(),
        }
    }

    pub(super) fn row_title(&self, row: usize) -> String {
        if self.is_transposed { self.track_title(row) } else { self.record_title(row) }
    }

    pub(super) fn column_title(&self, column: usize) -> String {
        if self.is_transposed { self.record_title(column) } else { self.track_title(column) }
    }

    fn record_title(&self, record: usize) -> String {
        if record == self.records && self.has_values {
            String::new()
        } else if record < self.records {
            (record + 1).to_string()
        } else {
            "+".into()
        }
    }

    fn track_title(&self, index: usize) -> String {
        match (self.tracks[index], self.kind()) {
            (Track::Caption, _) => String::new(),
            (Track::Field(Field::Modes), Some(TableKind::Mode)) => "Old mode".into(),
            (Track::Field(Field::Name), _) if self.section() == Some(Section::Requirements) => {
                "Id".into()
            }
            (Track::Field(Field::Enabled), _) => "On".into(),
            (Track::Field(field), _) => field.title().into(),
            (Track::Cells(_), Some(TableKind::Mode)) => "Event".into(),
            (Track::Cells(_), Some(TableKind::Event)) => format!("Event {index}"),
            (Track::Cells(_), _) => format!("Condition {index}"),
        }
    }
}

/// The entries of a dictionary that have `filter` in them, sorted by a column.
pub(super) fn ordered(
    spec: &Spec,
    section: Section,
    filter: &str,
    sort: Option<Sort>,
) -> Arc<[EntryId]> {
    let filter = filter.trim().to_lowercase();
    let fields = section.fields();
    let text = |entry: &Entry, field: &Field| entry.text(Part::Field(*field)).to_lowercase();
    let is_shown = |entry: &Entry| {
        entry.name.is_empty() || fields.iter().any(|field| text(entry, field).contains(&filter))
    };
    let mut rows: Vec<_> = spec.entries(section).filter(|(_, entry)| is_shown(entry)).collect();
    if let Some(Sort { column, is_backwards }) = sort {
        rows.sort_by_cached_key(|(_, entry)| {
            (entry.name.is_empty() != is_backwards, text(entry, &fields[column]))
        });
        if is_backwards {
            rows.reverse();
        }
    }
    rows.into_iter().map(|(id, _)| id).collect()
}
