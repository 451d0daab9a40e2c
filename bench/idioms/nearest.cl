// The distance from each record, an array of structures, to one place.
typedef struct {
  float latitude, longitude;
} Place;

kernel void nearest(global float* distances, global const Place* places, int count, float latitude,
                    float longitude) {
  int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  if (i < count) {
    global const Place* place = places + i;
    distances[i] = sqrt((latitude - place->latitude) * (latitude - place->latitude) +
                        (longitude - place->longitude) * (longitude - place->longitude));
  }
}
