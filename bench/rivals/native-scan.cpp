// Best fit by an AVX2 scan of every worker, over doubles or over 16-bit codes with an exact check.
// The ledger is that of columns.ts, and the number of resources is fixed at compile time.

#include <immintrin.h>
#include <node_api.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

namespace {

constexpr double WHOLE = 1000;
constexpr int MOST_DEVICES = 8;
/** The scans test this many workers for each branch. */
constexpr size_t BLOCK = 32;

/** The top of a double: a larger amount never has a smaller code. */
int16_t codeOf(double amount) {
  double shifted = std::min(amount + 1, 1e19);
  uint64_t bits;
  std::memcpy(&bits, &shifted, sizeof bits);
  return static_cast<int16_t>((bits >> 42) - (1023 << 10) - 32768);
}

template <typename T>
struct View {
  T* data;
  size_t length;
};

template <typename T>
View<T> viewOf(napi_env env, napi_value array) {
  View<T> view;
  napi_get_typedarray_info(env, array, nullptr, &view.length, reinterpret_cast<void**>(&view.data), nullptr, nullptr);
  return view;
}

/** Padded with -1 to whole blocks. */
template <typename T>
std::vector<T> copyOf(napi_env env, napi_value array) {
  View<T> view = viewOf<T>(env, array);
  std::vector<T> copy(view.data, view.data + view.length);
  copy.resize((view.length + BLOCK - 1) / BLOCK * BLOCK, -1);
  return copy;
}

__m256i load(const int16_t* codes) { return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(codes)); }

template <int RESOURCES, bool USES_CODES>
class Scan {
 public:
  /** The arrays are in the order that native.ts gives them. */
  Scan(napi_env env, int deviceColumn, napi_value* arrays)
      : deviceColumn(deviceColumn),
        picks(viewOf<int32_t>(env, arrays[0])),
        departures(copyOf<uint32_t>(env, arrays[1])),
        arrivals(copyOf<uint32_t>(env, arrays[2])),
        seats(copyOf<int32_t>(env, arrays[3])),
        weights(copyOf<double>(env, arrays[4])),
        requests(copyOf<double>(env, arrays[5])),
        scores(copyOf<double>(env, arrays[6])),
        devices(copyOf<double>(env, arrays[7])),
        scoreCodes(scores.size(), INT16_MAX) {
    for (int r = 0; r < RESOURCES; r++) {
      reach[r] = copyOf<double>(env, arrays[8 + r]);
      codes[r].resize(scores.size(), INT16_MIN);
    }
    for (size_t worker = 0; worker < viewOf<double>(env, arrays[6]).length; worker++) encode(worker);
  }

  void advance(size_t decisions) {
    for (size_t end = step + decisions; step < end; step++) {
      size_t at = step & (arrivals.size() - 1);
      int worker = decide(&seats[departures[at] * 3], arrivals[at]);
      if (step < picks.length) picks.data[step] = worker;
    }
  }

 private:
  int deviceColumn;
  View<int32_t> picks;
  std::vector<uint32_t> departures, arrivals;
  std::vector<int32_t> seats;
  std::vector<double> weights, requests, scores, devices, reach[RESOURCES];
  std::vector<int16_t> scoreCodes, codes[RESOURCES];
  size_t step = 0;

  int decide(int32_t* seat, int task) {
    const double* want = &requests[task * RESOURCES];
    charge(seat, 1);
    seat[0] = USES_CODES ? scanCodes(want) : scanDoubles(want);
    seat[1] = task;
    seat[2] = seat[0] < 0 || deviceColumn < 0 ? 0 : chooseDevices(seat[0], want[deviceColumn]);
    charge(seat, -1);
    return seat[0];
  }

  int scanDoubles(const double* want) const {
    int best = -1;
    double bestScore = INFINITY;
    for (size_t start = 0; start < scores.size(); start += BLOCK) {
      uint32_t lanes = 0;
      for (size_t lane = 0; lane < BLOCK; lane += 4) {
        __m256d wins = _mm256_cmp_pd(_mm256_loadu_pd(&scores[start + lane]), _mm256_set1_pd(bestScore), _CMP_LT_OQ);
        for (int r = 0; r < RESOURCES; r++) {
          __m256d room = _mm256_loadu_pd(&reach[r][start + lane]);
          wins = _mm256_and_pd(wins, _mm256_cmp_pd(room, _mm256_set1_pd(want[r]), _CMP_GE_OQ));
        }
        lanes |= static_cast<uint32_t>(_mm256_movemask_pd(wins)) << lane;
      }
      for (; lanes; lanes &= lanes - 1) {
        size_t worker = start + __builtin_ctz(lanes);
        best = scores[worker] < bestScore ? worker : best;
        bestScore = std::min(bestScore, scores[worker]);
      }
    }
    return best;
  }

  int scanCodes(const double* want) const {
    int best = -1;
    double bestScore = INFINITY;
    __m256i bar = _mm256_set1_epi16(INT16_MAX - 1);
    __m256i least[RESOURCES];
    for (int r = 0; r < RESOURCES; r++) least[r] = _mm256_set1_epi16(codeOf(want[r]));
    auto losers = [&](size_t start) {
      __m256i loses = _mm256_cmpgt_epi16(load(&scoreCodes[start]), bar);
      for (int r = 0; r < RESOURCES; r++) loses = _mm256_or_si256(loses, _mm256_cmpgt_epi16(least[r], load(&codes[r][start])));
      return loses;
    };
    for (size_t start = 0; start < scores.size(); start += BLOCK) {
      __m256i packed = _mm256_packs_epi16(losers(start), losers(start + BLOCK / 2));
      for (uint32_t lanes = ~_mm256_movemask_epi8(_mm256_permute4x64_epi64(packed, 0b11'01'10'00)); lanes; lanes &= lanes - 1) {
        size_t worker = start + __builtin_ctz(lanes);
        if (scores[worker] >= bestScore || !fits(worker, want)) continue;
        best = worker;
        bestScore = scores[worker];
        bar = _mm256_set1_epi16(scoreCodes[worker]);
      }
    }
    return best;
  }

  bool fits(size_t worker, const double* want) const {
    for (int r = 0; r < RESOURCES; r++) {
      if (reach[r][worker] < want[r]) return false;
    }
    return true;
  }

  int chooseDevices(int worker, double wanted) const {
    const double* free = &devices[worker * MOST_DEVICES];
    int chosen = 0;
    for (double left = wanted; left > 0; left -= WHOLE) {
      int fullest = 0;
      double least = INFINITY;
      for (int device = 0; device < MOST_DEVICES; device++) {
        bool wins = !(chosen >> device & 1) & (free[device] >= std::min(wanted, WHOLE)) & (free[device] < least);
        fullest = wins ? device : fullest;
        least = wins ? free[device] : least;
      }
      chosen |= 1 << fullest;
    }
    return chosen;
  }

  void charge(const int32_t* seat, double sign) {
    int worker = seat[0];
    if (worker < 0) return;
    for (int r = 0; r < RESOURCES; r++) {
      double amount = requests[seat[1] * RESOURCES + r];
      scores[worker] += sign * amount * weights[r];
      if (r == deviceColumn) reach[r][worker] = chargeDevices(worker, seat[2], sign * std::min(amount, WHOLE));
      else reach[r][worker] += sign * amount;
    }
    if (USES_CODES) encode(worker);
  }

  /** Returns the worker's new reach. */
  double chargeDevices(int worker, int set, double change) {
    double* free = &devices[worker * MOST_DEVICES];
    double untouched = 0;
    double largest = 0;
    for (int device = 0; device < MOST_DEVICES; device++) {
      free[device] += (set >> device & 1) * change;
      untouched += (free[device] == WHOLE) * WHOLE;
      largest = std::max(largest, free[device]);
    }
    return std::max(untouched, largest);
  }

  void encode(size_t worker) {
    scoreCodes[worker] = codeOf(scores[worker]);
    for (int r = 0; r < RESOURCES; r++) codes[r][worker] = codeOf(reach[r][worker]);
  }
};

template <typename Chosen>
napi_value advance(napi_env env, napi_callback_info call) {
  size_t count = 1;
  napi_value argument;
  void* scan;
  uint32_t decisions;
  napi_get_cb_info(env, call, &count, &argument, nullptr, &scan);
  napi_get_value_uint32(env, argument, &decisions);
  static_cast<Chosen*>(scan)->advance(decisions);
  return nullptr;
}

template <typename Chosen>
napi_value startAs(napi_env env, int deviceColumn, napi_value* arrays) {
  auto* scan = new Chosen(env, deviceColumn, arrays);
  napi_value function;
  napi_create_function(env, "advance", NAPI_AUTO_LENGTH, advance<Chosen>, scan, &function);
  napi_add_finalizer(env, function, scan, [](auto, void* done, void*) { delete static_cast<Chosen*>(done); }, nullptr, nullptr);
  return function;
}

template <int RESOURCES>
napi_value startWith(napi_env env, napi_value* arguments) {
  bool usesCodes;
  int deviceColumn;
  napi_get_value_bool(env, arguments[0], &usesCodes);
  napi_get_value_int32(env, arguments[1], &deviceColumn);
  return (usesCodes ? startAs<Scan<RESOURCES, true>> : startAs<Scan<RESOURCES, false>>)(env, deviceColumn, arguments + 2);
}

napi_value start(napi_env env, napi_callback_info call) {
  constexpr size_t BEFORE_COLUMNS = 10;
  size_t count = BEFORE_COLUMNS + 4;
  napi_value arguments[BEFORE_COLUMNS + 4];
  napi_get_cb_info(env, call, &count, arguments, nullptr, nullptr);
  if (count == BEFORE_COLUMNS + 3) return startWith<3>(env, arguments);
  if (count == BEFORE_COLUMNS + 4) return startWith<4>(env, arguments);
  napi_throw_error(env, nullptr, "the native scans are compiled for 3 or 4 resources");
  return nullptr;
}

}  // namespace

NAPI_MODULE_INIT() {
  napi_value function;
  napi_create_function(env, "start", NAPI_AUTO_LENGTH, start, nullptr, &function);
  napi_set_named_property(env, exports, "start", function);
  return exports;
}
