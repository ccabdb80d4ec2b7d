//! The rows of a list as one capture has them.

use crate::view::capture::messages::Facts;
use crate::view::grids::columns::Columns;
use crate::view::grids::room::{Axis, Stretch};
use crate::view::grids::rows::Band;
use crate::view::grids::stacks::{median, union};
use crate::view::search::find::Pattern;
use crate::view::search::locate::LocateError;
use crate::view::tree::page::{NodeId, Page, PixelRect};
use crate::view::tree::portion::Total;
use crate::view::tree::role::Role;

/// What is swept, in one capture.
#[derive(Debug, Clone, Copy)]
pub struct Subject {
    /// A table, or a box with a list in it.
    pub list: NodeId,
    /// Its cells are wanted as plain text, not as Markdown.
    pub as_csv: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Row {
    pub index: Option<i32>,
    /// From the top of all that scrolls. Empty if it has no box.
    pub place: Stretch,
    pub band: Band,
    pub is_sticky: bool,
    pub is_busy: bool,
    /// By the key of their column, in order.
    pub cells: Vec<(i32, String)>,
}

impl Row {
    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(|(_, text)| text.is_empty())
    }

    pub fn middle(&self) -> i32 {
        self.place.0.midpoint(self.place.1)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Look {
    pub(super) rows: Vec<Row>,
    pub(super) is_table: bool,
    /// The keys of the columns are their left edges in the view.
    pub(super) is_placed: bool,
    /// Left and top.
    pub(super) at: [i32; 2],
    /// How far it can be scrolled each way.
    pub(super) most: [i32; 2],
    /// The width and height of what shows.
    pub(super) view: [i32; 2],
    pub(super) room: Option<Stretch>,
    pub(super) total: Option<Total>,
    pub(super) stated_columns: Option<usize>,
    pub(super) lacks_columns: bool,
    /// Where the last column that is drawn begins, from the left of the view.
    pub(super) last_edge: i32,
    /// The list says that more is on its way.
    pub(super) is_busy: bool,
    /// What scrolls it across, and down.
    pub scrollers: Option<[NodeId; 2]>,
    /// The elements that hold its rows.
    pub holders: Vec<NodeId>,
}

impl Look {
    /// The page keeps room for all of the list, so what is around it does not change as it is scrolled.
    pub fn keeps_room(&self) -> bool {
        self.room.is_some()
    }

    pub(super) fn body(&self) -> impl DoubleEndedIterator<Item = &Row> {
        self.rows.iter().filter(|row| row.band == Band::Body)
    }

    /// The rows that follow each other through the view. A list may keep others far away, such as one with focus.
    pub(super) fn run(&self) -> Vec<&Row> {
        let is_stuck = |row: &Row| {
            row.is_sticky && self.at[1] != 0 && row.place.0 <= self.at[1] + 2 * (row.place.1 - row.place.0)
        };
        let rows: Vec<_> = self.body().filter(|row| !is_stuck(row)).collect();
        let is_next = |one: &&Row, next: &&Row| match (one.index, next.index) {
            (Some(one), Some(next)) if next == one + 1 => true,
            _ => next.place.1 > next.place.0 && next.place.0 - one.place.1 < self.view[1] / 2,
        };
        let in_view = |run: &&[&Row]| {
            let shown =
                run[run.len() - 1].place.1.min(self.at[1] + self.view[1]) - run[0].place.0.max(self.at[1]);
            (shown.max(0), run.len())
        };
        let is_windowed = self.room.is_some() || rows.iter().any(|row| row.index.is_some());
        if is_windowed {
            rows.chunk_by(is_next).max_by_key(in_view).unwrap_or_default().to_vec()
        } else {
            rows
        }
    }

    /// Those of them that are in the view.
    pub(super) fn shown(&self) -> Vec<&Row> {
        let (top, bottom) = (self.at[1], self.at[1] + self.view[1]);
        let shows = |row: &&Row| row.place == (0, 0) || (row.place.1 > top && row.place.0 < bottom);
        self.run().into_iter().filter(shows).collect()
    }
}

impl Page {
    /// The list in `root` that is to be scrolled through: a partial one, or else a table or the longest run of rows.
    pub fn locate_list(&self, root: Option<NodeId>, wants_table: bool) -> Result<NodeId, LocateError> {
        let (mut lists, scope) = (self.partial_lists(root), root.unwrap_or_else(|| self.main_content()));
        let mut prefer = |test: &dyn Fn(&NodeId) -> bool| {
            if lists.iter().any(test) {
                lists.retain(test);
            }
        };
        prefer(&|&id| wants_table && self.role_of(id).is_table());
        prefer(&|&id| self.contains(scope, id));
        match (&lists[..], self.locate_table(root)) {
            ([only], _) if self.role_of(*only).is_table() => Ok(*only),
            ([] | [_], table @ (Ok(_) | Err(LocateError::Several(_)))) if wants_table => table,
            ([only], _) => Ok(*only),
            ([], _) => {
                let around =
                    self.portions.keys().rfind(|&&list| root.is_some_and(|root| self.contains(list, root)));
                around.copied().or_else(|| self.longest_list(scope)).ok_or(LocateError::None)
            }
            _ => Err(LocateError::Several(lists)),
        }
    }

    fn longest_list(&self, scope: NodeId) -> Option<NodeId> {
        let stack = self.stack(scope, true)?;
        let scroller = self.scroller(stack.container, stack.container, Axis::Down);
        self.table_of(&stack).or(Some(if self.contains(scope, scroller) { scroller } else { scope }))
    }

    /// `told` is where the probe last found the scrollers, for one that a capture does not know: left, top, most left
    /// and most top.
    pub fn look(&self, subject: Subject, told: [i32; 4]) -> Look {
        let is_table = self.role_of(subject.list).is_table();
        let found = if is_table { self.table_rows(subject) } else { self.list_rows(subject) };
        let Found { mut look, rects, container } = found;
        let scrollers = [Axis::Across, Axis::Down].map(|axis| self.scroller(subject.list, container, axis));
        let [across, down] = scrollers.map(|id| (self.scroll_range(id).unwrap_or(told), self.opening(id)));
        (look.at, look.most) = ([across.0[0], down.0[1]], [across.0[2], down.0[3]]);
        (look.view, look.scrollers) = ([across.1.width, down.1.height], Some(scrollers));
        let placed = |(top, bottom): Stretch| (top - down.1.y + look.at[1], bottom - down.1.y + look.at[1]);
        for (row, &rect) in look.rows.iter_mut().zip(&rects) {
            row.place = if rect.height > 0 { placed(Axis::Down.of(rect)) } else { (0, 0) };
            row.cells.iter_mut().filter(|_| look.is_placed).for_each(|cell| cell.0 -= across.1.x);
        }
        let body =
            look.rows.iter().zip(&rects).filter(|(row, rect)| row.band == Band::Body && rect.height > 0);
        let drawn = body.map(|(_, rect)| *rect).reduce(union);
        look.last_edge -= across.1.x;
        look.room = drawn.and_then(|drawn| self.reserve(container, scrollers[1], drawn)).map(placed);
        look.is_busy = self.self_and_ancestors(container).take(4).any(|id| self.is_true(id, "aria-busy"));
        let portion = self.portions.get(&subject.list);
        look.total = look.total.or(portion.and_then(|it| it.rows).map(|share| share.1));
        look
    }

    fn table_rows(&self, Subject { list, as_csv }: Subject) -> Found {
        let mut grid = self.grid(list, false);
        let lacks_columns = self.column_share(list, &grid).is_some();
        if lacks_columns && grid.columns == Columns::InOrder {
            grid = self.grid(list, true);
        }
        let table =
            self.cells_of(&grid, |cell| if as_csv { self.cell_text(cell) } else { self.cell_markdown(cell) });
        let key = |column: usize| grid.columns.keys().get(column).copied().unwrap_or(column as i32);
        let rows = grid.rows.iter().zip(table.rows).map(|(row, cells)| Row {
            index: row.index,
            band: row.band,
            is_busy: self.is_true(row.node, "aria-busy"),
            cells: cells.into_iter().enumerate().map(|(column, text)| (key(column), text)).collect(),
            ..Default::default()
        });
        let look = Look {
            rows: rows.collect(),
            is_table: true,
            is_placed: matches!(grid.columns, Columns::Placed(_)),
            total: self.stated_rows(list, &grid).filter(|total| *total != Total::Unknown),
            stated_columns: self.number(list, "aria-colcount").and_then(|count| count.try_into().ok()),
            lacks_columns,
            last_edge: median(
                grid.body().filter_map(|row| row.cells.iter().map(|cell| self.bounds(cell.0).x).max()),
            ),
            holders: self.table_parts(list),
            ..Default::default()
        };
        let middle = grid.body().nth(grid.body().count() / 2);
        let container = middle.and_then(|row| self.parent(row.node)).unwrap_or(list);
        Found { look, rects: grid.rows.iter().map(|row| row.rect).collect(), container }
    }

    fn list_rows(&self, Subject { list, as_csv }: Subject) -> Found {
        let Some(stack) = self.stack(list, false).or_else(|| self.stack(list, true)) else {
            return Found { look: Look::default(), rects: Vec::new(), container: list };
        };
        let middle = self.stack_cells(&stack.rows[stack.rows.len() / 2]);
        let lacks_columns = self.missing_columns(list, stack.container, &middle).is_some();
        let is_placed = lacks_columns || as_csv;
        let stated = |item: NodeId, name| self.subtree(item).take(3).find_map(|id| self.number(id, name));
        let is_flat = stack
            .rows
            .iter()
            .all(|row| row.items.len() == 1 && stated(row.items[0], "aria-level").unwrap_or(1) == 1);
        let rows = stack.rows.iter().map(|row| {
            let (item, text_of) =
                (row.items[0], |id| if as_csv { self.cell_text(id) } else { self.item_markdown(id) });
            let cells = match is_placed {
                true => {
                    self.stack_cells(row).into_iter().map(|id| (self.bounds(id).x, text_of(id))).collect()
                }
                false => (0..).zip(row.items.iter().map(|&id| text_of(id))).collect(),
            };
            Row {
                index: stated(item, "aria-posinset").filter(|&index| is_flat && index > 0),
                is_sticky: self.has(item, Facts::STICKY),
                is_busy: self.is_true(item, "aria-busy") || self.role_of(item) == Role::ProgressBar,
                cells,
                ..Default::default()
            }
        });
        let size =
            stack.rows.iter().rev().find_map(|row| stated(row.items[0], "aria-setsize")).filter(|_| is_flat);
        let look = Look {
            rows: rows.collect(),
            is_placed,
            lacks_columns,
            total: size.and_then(|size| size.try_into().ok()).map(Total::Stated),
            last_edge: middle.last().map_or(0, |&cell| self.bounds(cell).x),
            holders: vec![stack.container],
            ..Default::default()
        };
        Found { look, rects: stack.rows.iter().map(|row| row.rect).collect(), container: stack.container }
    }

    /// The first element in a list that matches.
    pub fn first_match_in(&self, list: NodeId, pattern: &Pattern, role: Option<&str>) -> Option<NodeId> {
        let parts = if self.role_of(list).is_table() { self.table_parts(list) } else { vec![list] };
        let mut found = self.find(pattern, role).into_iter().map(|hit| hit.node);
        found.find(|&id| parts.iter().any(|&part| self.contains(part, id)))
    }

    /// Where to scroll a list, across and down, so that `id` is well inside its view.
    pub fn place_to_show(&self, id: NodeId, look: &Look) -> [Option<i32>; 2] {
        let around = self.self_and_ancestors(id).take_while(|&outer| self.tag(outer) != "canvas");
        let rect = around.map(|outer| self.node(outer).rect).find(|rect| rect.area() > 0);
        [Axis::Across, Axis::Down].map(|axis| {
            let (view, own) = (axis.of(self.opening(look.scrollers?[axis as usize])), axis.of(rect?));
            let stays = own.1 - own.0 > view.1 - view.0
                || (axis == Axis::Across && own.0 >= view.0 && own.1 <= view.1);
            (!stays).then(|| look.at[axis as usize] + own.0.midpoint(own.1) - view.0.midpoint(view.1))
        })
    }
}

/// Rows that have yet to be placed.
struct Found {
    look: Look,
    rects: Vec<PixelRect>,
    container: NodeId,
}
