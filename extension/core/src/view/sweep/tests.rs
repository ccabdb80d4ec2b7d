//! Sweeps of simulated lists. Real ones are in the browser suites.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::look::Row;
use super::*;

const COLUMN_WIDTH: i32 = 120;
const VIEW_WIDTH: i32 = 500;

#[derive(Debug, Clone)]
struct List {
    /// Each with its text and its height.
    rows: Vec<(String, i32)>,
    columns: i32,
    view: i32,
    /// How far beyond the view it draws.
    margin: i32,
    is_indexed: bool,
    /// How long a row says "Loading" once it is drawn.
    delay_ms: u64,
    /// It adds this many rows whenever its end is in view.
    growth: usize,
}

impl List {
    fn most(&self) -> [i32; 2] {
        let height: i32 = self.rows.iter().map(|row| row.1).sum();
        [(self.columns * COLUMN_WIDTH - VIEW_WIDTH).max(0), (height - self.view).max(0)]
    }

    fn text(&self, row: usize, column: i32) -> String {
        format!("{}{}", self.rows[row].0, "'".repeat(column as usize))
    }

    /// The first column is pinned.
    fn look(&self, at: [i32; 2], drawn_at: &mut Vec<Option<u64>>, now_ms: u64) -> Look {
        drawn_at.resize(self.rows.len(), None);
        let edge = |column| if column == 0 { 0 } else { column * COLUMN_WIDTH - at[0] };
        let columns = (0..self.columns).filter(|&it| it == 0 || (1..VIEW_WIDTH).contains(&edge(it)));
        let (mut top, mut rows) = (0, Vec::new());
        for (index, &(_, height)) in self.rows.iter().enumerate() {
            if top + height > at[1] - self.margin && top < at[1] + self.view + self.margin {
                let is_loaded =
                    now_ms == 0 || now_ms >= *drawn_at[index].get_or_insert(now_ms) + self.delay_ms;
                let text =
                    |column| if is_loaded { self.text(index, column) } else { format!("Loading {index}") };
                rows.push(Row {
                    index: self.is_indexed.then_some(index as i32 + 1),
                    place: (top, top + height),
                    cells: columns.clone().map(|column| (edge(column), text(column))).collect(),
                    ..Default::default()
                });
            }
            top += height;
        }
        let (most, view) = (self.most(), [VIEW_WIDTH, self.view]);
        let (lacks_columns, room) = (most[0] > 0, Some((0, top)));
        Look { rows, at, most, view, room, lacks_columns, is_placed: lacks_columns, ..Default::default() }
    }

    fn sweep(&mut self, start: i32, max_rows: Option<usize>, deadline_ms: u64) -> Gathered {
        let (mut at, mut now, mut drawn_at) = ([0, start.min(self.most()[1])], 0, Vec::new());
        let mut sweep = Sweep::new(self.look(at, &mut drawn_at, now), max_rows, now, deadline_ms);
        let mut next = Move::To(Sweep::TO_START);
        while next != Move::Done {
            now += 100;
            if let Move::To(to) = next {
                at = [0, 1].map(|axis| to[axis].map_or(at[axis], |it| it.clamp(0, self.most()[axis])));
            } else if at[1] == self.most()[1] {
                self.rows.extend(vec![("more".into(), 30); self.growth]);
            }
            next = sweep.next(self.look(at, &mut drawn_at, now), Calm::Settled, now);
        }
        sweep.finish()
    }
}

fn any_list() -> impl Strategy<Value = List> {
    let row = (prop::sample::select(&["kale", "leek", "okra"][..]), 20..60);
    let kind = (200..600, 0..300, any::<bool>(), prop::sample::select(&[0, 0, 700][..]));
    (prop::collection::vec(row, 3..90), any::<[bool; 2]>(), prop::sample::select(&[1, 1, 9][..]), kind)
        .prop_map(|(rows, [is_even, is_same], columns, (view, margin, is_indexed, delay_ms))| {
            let row = |(text, height): (&str, i32)| {
                (if is_same { "kale" } else { text }.into(), if is_even { 30 } else { height })
            };
            List {
                rows: rows.into_iter().map(row).collect(),
                columns,
                view,
                margin,
                is_indexed,
                delay_ms,
                growth: 0,
            }
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_row_comes_once_and_in_order(mut list in any_list(), start in 0..2000) {
        let gathered = list.sweep(start, None, u64::MAX);
        let row = |row| (0..list.columns).map(|column| list.text(row, column)).collect::<Vec<_>>();
        prop_assert_eq!(gathered.table.rows, (0..list.rows.len()).map(row).collect::<Vec<_>>());
        prop_assert_eq!(gathered.shortfalls, Vec::<String>::new());
    }

    #[test]
    fn a_part_is_never_given_as_the_whole(mut list in any_list(), max_rows in 1..90_usize, deadline_ms in 0..4000_u64) {
        list.delay_ms = 0;
        let gathered = list.sweep(0, Some(max_rows), deadline_ms);
        prop_assert!(gathered.row_count <= max_rows);
        prop_assert!(gathered.row_count == list.rows.len() || gathered.table.partial);
    }
}

#[test]
fn an_endless_feed_stops_at_a_stated_limit() {
    let rows = vec![("first".into(), 30); 40];
    let mut feed =
        List { rows, columns: 1, view: 600, margin: 300, is_indexed: false, delay_ms: 0, growth: 100 };
    let gathered = feed.sweep(0, None, u64::MAX);
    assert_eq!(gathered.row_count, 2000);
    assert_eq!(
        gathered.shortfalls,
        ["stopped at the limit of 2000 rows, and the list goes on: raise --max-rows"]
    );
}
