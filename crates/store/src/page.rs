//! Cursor paging. A cursor is the id of the last item seen.

use askgate_domain::{Result, check_range};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageRequest {
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
    #[param(minimum = 1, maximum = 500, default = 100)]
    pub limit: Option<usize>,
}

impl PageRequest {
    pub(crate) fn size(&self) -> Result<usize> {
        let size = self.limit.unwrap_or(100);
        check_range("limit", size, 1..=500)?;
        Ok(size)
    }

    pub(crate) fn after(&self) -> Option<&str> {
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty())
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// Pages a list that is worked out whole for each request.
    pub fn from_all(items: Vec<T>, request: &PageRequest, cursor_of: impl Fn(&T) -> String) -> Result<Self> {
        let seen =
            request.after().map_or(0, |last| items.iter().take_while(|item| cursor_of(item) != last).count() + 1);
        Ok(Self::cut(items.into_iter().skip(seen).collect(), request.size()?, cursor_of))
    }

    /// `items` holds more than `size` when there is a further page.
    pub(crate) fn cut(mut items: Vec<T>, size: usize, cursor_of: impl Fn(&T) -> String) -> Self {
        let more = items.len() > size;
        items.truncate(size);
        Self { next_cursor: items.last().filter(|_| more).map(cursor_of), items }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }

    pub fn try_map<U>(self, convert: impl FnMut(T) -> Result<U>) -> Result<Page<U>> {
        Ok(Page { items: self.items.into_iter().map(convert).collect::<Result<_>>()?, next_cursor: self.next_cursor })
    }
}
