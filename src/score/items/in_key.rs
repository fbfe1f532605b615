//! Finds the lists of objects in a key: each as JSON in one cell, or spread over a wide key's
//! columns.

use std::collections::HashMap;

use super::List;
use crate::json::{Kind, Tree};
use crate::score::field::{Expected, Field, ItemIndex};
use crate::sheet::letters;

/// Each item is judged in every column, however few of them it has.
const MOST_COLUMNS: usize = 100;

/// A field of a wide key, such as `lines.0.sku`.
struct WideField<'k> {
    field: &'k Field,
    /// The path before the index.
    list: &'k [String],
    index: usize,
    /// The path after it.
    column: &'k [String],
}

impl<'k> WideField<'k> {
    /// `None` for `tags.0` too, whose item is no object.
    fn of(field: &'k Field) -> Option<Self> {
        let ItemIndex { depth, index } = field.item_index()?;
        let column = &field.path[depth + 1..];
        (!column.is_empty()).then_some(Self { field, list: &field.path[..depth], index, column })
    }
}

/// The fields of a wide key, in one group for each list.
fn wide_groups(fields: &[Field]) -> Vec<Vec<WideField<'_>>> {
    let mut groups = Vec::<Vec<WideField>>::new();
    for field in fields.iter().filter_map(WideField::of) {
        match groups.iter_mut().find(|group| group[0].list == field.list) {
            Some(group) => group.push(field),
            None => groups.push(vec![field]),
        }
    }
    groups
}

impl List {
    pub fn all_in(fields: &[Field], rows: usize) -> Result<Vec<Self>, String> {
        let numbered = fields.iter().enumerate();
        let nested = numbered.filter_map(|(number, field)| Self::in_cells(number, field, rows));
        let wide = wide_groups(fields).into_iter().map(|group| Self::in_columns(group, rows));
        let lists = Vec::from_iter(nested.chain(wide));
        if let Some(list) = lists.iter().find(|list| list.columns.len() > MOST_COLUMNS) {
            let name = &list.whole.name;
            return Err(format!("the items of {name} have more than {MOST_COLUMNS} columns"));
        }
        Ok(lists)
    }

    /// `None` unless every cell of the field is empty or a list of objects.
    fn in_cells(number: usize, field: &Field, rows: usize) -> Option<Self> {
        let mut list = Self::new(field.name.clone(), field.path.clone(), Some(number));
        for row in 0..rows {
            let json = match field.cell(row) {
                Expected::Empty => "[]".into(),
                Expected::Json(json) if json.starts_with('[') => json.into(),
                Expected::Text(text) if text.starts_with('[') => {
                    crate::engine::syntax::gate(text.as_bytes()).ok()?.into_json()
                }
                _ => return None,
            };
            for (place, item) in Tree::new(&json).root().children().enumerate() {
                if item.kind() != Kind::Object {
                    return None;
                }
                list.places.push(place);
                for (name, value) in item.entries().filter(|(_, value)| value.text() != "null") {
                    list.set(&[name.into_owned()], Expected::Json(value.text().to_owned()));
                }
            }
            list.end_row();
        }
        (!list.columns.is_empty()).then_some(list)
    }

    fn in_columns(mut group: Vec<WideField>, rows: usize) -> Self {
        group.sort_by_key(|wide| wide.index);
        let path = group[0].list.to_vec();
        let mut list = Self::new(path.join("."), path, None);
        for row in 0..rows {
            for item in group.chunk_by(|one, next| one.index == next.index) {
                let is_blank =
                    item.iter().all(|wide| matches!(wide.field.cell(row), Expected::Empty));
                if is_blank {
                    continue;
                }
                list.places.push(item[0].index);
                for wide in item {
                    list.set(wide.column, wide.field.cell(row).clone());
                }
            }
            list.end_row();
        }
        list
    }

    fn new(name: String, path: Vec<String>, field: Option<usize>) -> Self {
        Self {
            whole: Field::new(name, path),
            field,
            columns: Vec::new(),
            items: Vec::new(),
            places: Vec::new(),
            by_name: HashMap::new(),
        }
    }

    /// Sets a cell of the last item so far.
    fn set(&mut self, path: &[String], cell: Expected) {
        let name = path.join(".");
        let column = *self.by_name.entry(letters(&name).collect()).or_insert(self.columns.len());
        if column == self.columns.len() {
            self.columns.push(Field::new(name, path.to_vec()));
        }
        self.columns[column].set(self.places.len() - 1, cell);
    }

    fn end_row(&mut self) {
        let start = self.items.last().map_or(0, |last| last.end);
        self.items.push(start..self.places.len());
    }
}
